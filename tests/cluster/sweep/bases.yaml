# Valid objects that the sweep varies. A kind has several where its rules depend on the object's state.
# bases.rs explains the keys. No webhook or API service here has a backend, so none is ever called.
left-out:
  Binding: it assigns a Pod to a node, and is not stored
  LocalSubjectAccessReview: &question it is a question, and is not stored
  SelfSubjectAccessReview: *question
  SelfSubjectReview: *question
  SelfSubjectRulesReview: *question
  SubjectAccessReview: *question
  TokenReview: *question
  PodCertificateRequest: a kubelet makes it, for a Pod that runs on its node

bases:
# Workloads
- name: pod
  object:
    apiVersion: v1
    kind: Pod
    metadata: {labels: {app: web}}
    spec: &pod
      containers: &containers [{name: app, image: "example.test/app:1"}]
- name: pod-gated
  shallow: true
  object:
    apiVersion: v1
    kind: Pod
    spec:
      containers: *containers
      initContainers: [{name: setup, image: "example.test/setup:1"}]
      schedulingGates: [{name: example.test/first}, {name: example.test/second}]
      activeDeadlineSeconds: 600
      nodeSelector: {disk: fast}
      tolerations: [{key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]
      affinity: &affinity
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: &nodes
            nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [north]}]}]
- name: pod-with-derived-fields
  shallow: true
  object:
    apiVersion: v1
    kind: Pod
    metadata:
      labels: {app: web, tier: front}
      annotations: {container.apparmor.security.beta.kubernetes.io/app: runtime/default}
    spec:
      hostNetwork: true
      priorityClassName: system-cluster-critical
      containers:
      - name: app
        image: example.test/app
        ports: [{containerPort: 80}]
        resources: {limits: {cpu: 500m, memory: 1Gi}}
      initContainers:
      - {name: setup, image: "example.test/setup:1", resources: {limits: {cpu: 800m, memory: 256Mi}}}
      - {name: proxy, image: "example.test/proxy:1", restartPolicy: Always, resources: {requests: {cpu: 100m}}}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector: &selector {matchLabels: {app: web}}
        matchLabelKeys: [tier]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: zone, labelSelector: *selector, matchLabelKeys: [tier]}
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: *selector, mismatchLabelKeys: [tier]}}
- name: deployment
  object:
    apiVersion: apps/v1
    kind: Deployment
    spec: &workload
      selector: *selector
      template: &template {metadata: {labels: {app: web, other: other}}, spec: *pod}
- name: pod-template-with-volumes
  object:
    apiVersion: v1
    kind: PodTemplate
    template:
      spec:
        volumes: [{name: scratch, emptyDir: {}}, {name: disk, persistentVolumeClaim: {claimName: disk}}]
        securityContext: {seccompProfile: {type: Localhost, localhostProfile: strict}}
        containers:
        - name: app
          image: example.test/app:1
          volumeMounts: [{name: scratch, mountPath: /tmp, readOnly: true}]
          volumeDevices: [{name: disk, devicePath: /dev/disk}]
- {name: daemon-set, shallow: true, object: {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}}
- {name: replica-set, shallow: true, object: {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}}
- {name: pod-template, shallow: true, object: {apiVersion: v1, kind: PodTemplate, template: *template}}
- {name: replication-controller, shallow: true, object: {apiVersion: v1, kind: ReplicationController, spec: {template: *template}}}
- name: stateful-set
  shallow: true
  object:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      <<: *workload
      serviceName: db
      ordinals: {start: 1}
      volumeClaimTemplates:
      - metadata: {name: data}
        spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 4Gi}}}
- {name: controller-revision, object: {apiVersion: apps/v1, kind: ControllerRevision, revision: 1, data: {a: b}}}
- name: job
  shallow: true
  object:
    apiVersion: batch/v1
    kind: Job
    spec: &job
      template: &once {spec: {containers: *containers, restartPolicy: Never}}
- name: job-suspended
  shallow: true
  object: &suspended
    apiVersion: batch/v1
    kind: Job
    spec: {suspend: true, completionMode: Indexed, completions: 2, parallelism: 2, template: *once}
- name: job-suspended-after-its-start
  shallow: true
  object: *suspended
  status: {startTime: "2020-01-01T00:00:00Z", conditions: [{type: Suspended, status: "True"}]}
- name: job-with-policies
  shallow: true
  object:
    apiVersion: batch/v1
    kind: Job
    spec:
      suspend: true
      manualSelector: true
      selector: *selector
      completionMode: Indexed
      completions: 3
      parallelism: 2
      backoffLimitPerIndex: 1
      podFailurePolicy:
        rules:
        - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
        - {action: FailJob, onExitCodes: {operator: In, values: [3]}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: *containers, restartPolicy: Never, affinity: *affinity}
- name: cron-job
  shallow: true
  object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "0 3 * * *", jobTemplate: {spec: *job}}}
- name: autoscaler-v1
  object:
    apiVersion: autoscaling/v1
    kind: HorizontalPodAutoscaler
    spec: &scaled {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
- {name: autoscaler, object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: *scaled}}
- name: autoscaler-with-metrics
  object:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec:
      <<: *scaled
      metrics:
      - {type: Pods, pods: {metric: {name: errors}, target: &average {type: AverageValue, averageValue: 500m}}}
      - {type: External, external: {metric: {name: queue}, target: {type: Value, value: "5"}}}
      - {type: Object, object: {metric: {name: hits}, describedObject: {apiVersion: v1, kind: Service, name: web}, target: *average}}
      - {type: ContainerResource, containerResource: {name: cpu, container: app, target: *average}}
- {name: disruption-budget, object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1}}}

# Networking
- name: service-cluster-ip
  object:
    apiVersion: v1
    kind: Service
    spec: &service {selector: {app: web}, ports: [{name: http, port: 80}]}
- {name: service-headless, object: {apiVersion: v1, kind: Service, spec: {<<: *service, clusterIP: None}}}
- {name: service-without-selector, object: {apiVersion: v1, kind: Service, spec: {clusterIP: None}}}
- {name: service-external-name, object: {apiVersion: v1, kind: Service, spec: {<<: *service, type: ExternalName, externalName: example.test}}}
- {name: service-node-port, object: {apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{name: http, port: 80}, {name: dns, port: 53}]}}}
- {name: service-balanced, object: {apiVersion: v1, kind: Service, spec: {<<: *service, type: LoadBalancer}}}
- name: service-balanced-locally
  object:
    apiVersion: v1
    kind: Service
    spec:
      <<: *service
      type: LoadBalancer
      externalTrafficPolicy: Local
      loadBalancerClass: example.test/balancer
      allocateLoadBalancerNodePorts: false
      sessionAffinity: ClientIP
- name: endpoints
  object:
    apiVersion: v1
    kind: Endpoints
    subsets: [{addresses: [{ip: 192.0.2.9}, {ip: 192.0.2.1}], ports: [{name: web, port: 80}, {name: dns, port: 53}]}]
- name: endpoint-slice
  object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}]}
- name: ingress
  object:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    spec:
      rules:
      - host: example.test
        http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
- {name: ingress-class, object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.test/door}}}
- {name: network-policy, object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}}}}
- name: ip-address
  object:
    apiVersion: networking.k8s.io/v1
    kind: IPAddress
    metadata: {name: 192.0.2.7}
    spec: {parentRef: {group: example.test, resource: doors, name: front}}
- {name: service-cidr, object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [198.51.100.0/24]}}}

# Configuration
- {name: config-map, object: &config {apiVersion: v1, kind: ConfigMap, data: {color: red}}}
- {name: config-map-immutable, object: {<<: *config, immutable: true}}
- {name: secret, object: &secret {apiVersion: v1, kind: Secret, data: {word: cmVk}}}
- {name: secret-immutable, object: {<<: *secret, immutable: true}}
- {name: secret-immutable-and-empty, object: {apiVersion: v1, kind: Secret, immutable: true}}
- {name: service-account, object: {apiVersion: v1, kind: ServiceAccount}}
- {name: namespace, object: {apiVersion: v1, kind: Namespace}}
- {name: limit-range, object: {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: "4"}}, {type: Pod, max: {cpu: "8"}}]}}}
- {name: quota, object: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: "9"}, scopes: [NotTerminating, NotBestEffort]}}}
- {name: priority-class, object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 10}}
- {name: runtime-class, object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: sandbox}}
- {name: node, object: {apiVersion: v1, kind: Node}}
- {name: lease, object: {apiVersion: coordination.k8s.io/v1, kind: Lease}}
- {name: event-core, object: {apiVersion: v1, kind: Event, involvedObject: {kind: Pod, name: web, namespace: event-core}}}
- name: event
  object:
    apiVersion: events.k8s.io/v1
    kind: Event
    eventTime: "2020-01-01T00:00:00.000000Z"
    regarding: {kind: Pod, name: web, namespace: event}
    type: Normal
    action: Start
    reason: Started
    reportingController: example.test/starter
    reportingInstance: one

# Storage
- {name: claim, object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: *claim}}
- name: claim-with-old-class
  shallow: true
  object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {annotations: {volume.beta.kubernetes.io/storage-class: other}}
    spec: *claim
- name: claim-bound
  shallow: true
  object: &bound {apiVersion: v1, kind: PersistentVolumeClaim, spec: {<<: *claim, volumeName: disk, storageClassName: expandable}}
  status: {phase: Bound, capacity: {storage: 4Gi}}
- name: claim-bound-and-growing
  shallow: true
  object: *bound
  status: {phase: Bound, capacity: {storage: 2Gi}}
- name: claim-bound-with-attributes
  since: 34
  shallow: true
  object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {<<: *claim, volumeName: disk, volumeAttributesClassName: fast}}
  status: {phase: Bound, capacity: {storage: 4Gi}, currentVolumeAttributesClassName: fast}
- name: volume
  object:
    apiVersion: v1
    kind: PersistentVolume
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}
- name: volume-on-a-node
  shallow: true
  object:
    apiVersion: v1
    kind: PersistentVolume
    spec:
      capacity: {storage: 1Gi}
      accessModes: [ReadWriteOnce]
      csi: {driver: disk.example.test, volumeHandle: one}
      nodeAffinity:
        required:
          nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/arch, operator: In, values: [arm64]}]}]
- name: volume-local
  shallow: true
  object:
    apiVersion: v1
    kind: PersistentVolume
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], local: {path: /data}, nodeAffinity: {required: *nodes}}
- {name: storage-class, object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.test/disk}}
- {name: attributes-class, object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: disk.example.test, parameters: {speed: high}}}
- {name: csi-driver, object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}}}
- {name: csi-node, object: {apiVersion: storage.k8s.io/v1, kind: CSINode, spec: {drivers: [{name: disk.example.test, nodeID: one}]}}}
- {name: csi-capacity, object: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, storageClassName: fast}}
- name: volume-attachment
  shallow: true
  object:
    apiVersion: storage.k8s.io/v1
    kind: VolumeAttachment
    spec: {attacher: disk.example.test, nodeName: one, source: {persistentVolumeName: disk}}
- name: storage-migration
  object:
    apiVersion: storagemigration.k8s.io/v1
    kind: StorageVersionMigration
    spec: {resource: {group: example.test, resource: doors}}

# Devices
- {name: device-class, object: {apiVersion: resource.k8s.io/v1, kind: DeviceClass, spec: {}}}
- name: device-claim
  object:
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    spec: &devices
      devices:
        requests:
        - {name: gpu, exactly: {deviceClassName: large.example.test}}
        - {name: any, firstAvailable: [{name: small, deviceClassName: small.example.test}]}
- {name: device-claim-template, shallow: true, object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, spec: {spec: *devices}}}
- name: device-slice
  object:
    apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    spec: {driver: gpu.example.test, nodeName: one, pool: {name: one, generation: 1, resourceSliceCount: 1}}
- name: device-taint-rule
  object:
    apiVersion: resource.k8s.io/v1
    kind: DeviceTaintRule
    spec: {taint: {key: example.test/broken, effect: NoSchedule}}

# Access
- name: role
  object: &role
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
- {name: cluster-role, object: {<<: *role, kind: ClusterRole}}
- {name: cluster-role-for-urls, object: {<<: *role, kind: ClusterRole, rules: [{nonResourceURLs: [/absent], verbs: [get]}]}}
- name: role-binding
  object: &binding
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    roleRef: {kind: ClusterRole, name: nothing}
    subjects: [{kind: ServiceAccount, name: runner, namespace: default}, {kind: User, name: someone}]
- {name: cluster-role-binding, object: {<<: *binding, kind: ClusterRoleBinding}}
- name: signing-request
  object:
    apiVersion: certificates.k8s.io/v1
    kind: CertificateSigningRequest
    spec:
      signerName: example.test/signer
      usages: [client auth]
      request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlISk1ISUNBUUF3RURFT01Bd0dBMVVFQXd3RmMzZGxaWEF3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPUFFNQgpCd05DQUFSbmNBYzVUUmJ2T2ZvWm9HTERXaE5jSnQwNzg5Y1VidWt0b2hkcVhEWDZ6elhRRW9OaURNM21BQ3JVClJBTWp1RW82RHF2dzBHQTV5T1BDeE9SVGJ5alBvQUF3Q2dZSUtvWkl6ajBFQXdJRFJ3QXdSQUlnVnU1Skt5SDIKeDd2V0FnRmFIbHdxaHY5djVRellWSnZZYWNZeERLT3VNQnNDSUFrbFZBYkExdWtrU1V4a0V0TDNCTjlmOFQwZgpxQVFOL043c2doTU81Y2hOCi0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
- name: trust-bundle
  object:
    apiVersion: certificates.k8s.io/v1
    kind: ClusterTrustBundle
    spec:
      trustBundle: |
        -----BEGIN CERTIFICATE-----
        MIIBNjCB6aADAgECAhRp6UPmjnO/JxefDmWFdcNMC4zMLTAFBgMrZXAwEDEOMAwG
        A1UEAwwFc3dlZXAwIBcNMjcwMTAyMTY0NTQ1WhgPMjEyNjEyMDkxNjQ1NDVaMBAx
        DjAMBgNVBAMMBXN3ZWVwMCowBQYDK2VwAyEA2jG8mtvBY/c64x7/aOtaffuxfh8r
        SUkhF2m+zM5/EXOjUzBRMB0GA1UdDgQWBBQtNfG8htNXqgOTr9kfUuQgPmhmZzAf
        BgNVHSMEGDAWgBQtNfG8htNXqgOTr9kfUuQgPmhmZzAPBgNVHRMBAf8EBTADAQH/
        MAUGAytlcANBACG/i1sLteX8w7ZNtTN6aIAhukzbGbFCHiO66KhEw/j6e9j0Z8Ns
        ruPnnPTxArnmlUexvTsvcQVzXHnJ1ELyOAI=
        -----END CERTIFICATE-----

# The server's own behaviour
- name: validating-webhook
  object: &webhooks
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    webhooks:
    - name: check.example.test
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig: &no-backend {service: {name: absent, namespace: default}}
      rules: &doors [{apiGroups: [absent.example.test], apiVersions: [v1], resources: [doors], operations: [CREATE]}]
- {name: mutating-webhook, object: {<<: *webhooks, kind: MutatingWebhookConfiguration}}
- name: validating-policy
  object:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    spec: {matchConstraints: {resourceRules: *doors}, validations: [{expression: "true"}]}
- name: validating-policy-binding
  object:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    spec: {policyName: absent, validationActions: [Deny]}
- name: mutating-policy
  object:
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingAdmissionPolicy
    spec:
      matchConstraints: {resourceRules: *doors}
      reinvocationPolicy: Never
      mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{}"}}]
- name: mutating-policy-binding
  object: {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicyBinding, spec: {policyName: absent}}
- name: flow-schema
  object: &flow
    apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    spec:
      priorityLevelConfiguration: {name: absent}
      rules:
      - subjects:
        - {kind: User, user: {name: someone}}
        - {kind: Group, group: {name: some}}
        - {kind: ServiceAccount, serviceAccount: {name: runner, namespace: default}}
        resourceRules: [{verbs: [get], apiGroups: [""], resources: [pods], clusterScope: true}]
        nonResourceRules: [{verbs: [get], nonResourceURLs: [/absent]}]
- {name: flow-schema-v1beta3, object: {<<: *flow, apiVersion: flowcontrol.apiserver.k8s.io/v1beta3}}
- name: priority-level
  object: &level
    apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: PriorityLevelConfiguration
    spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}
- {name: priority-level-v1beta3, object: {<<: *level, apiVersion: flowcontrol.apiserver.k8s.io/v1beta3}}
- name: api-service
  object:
    apiVersion: apiregistration.k8s.io/v1
    kind: APIService
    metadata: {name: v1.extension.example.test}
    spec: {<<: *no-backend, group: extension.example.test, version: v1, groupPriorityMinimum: 100, versionPriority: 10}
- name: definition
  object:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gadgets.sweep.example.test}
    spec:
      group: sweep.example.test
      scope: Namespaced
      names: {kind: Gadget, plural: gadgets}
      versions:
      - name: v1
        served: true
        deprecated: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec: {type: object, properties: {color: {type: string}, sizes: {type: array, items: {type: integer}}}}
