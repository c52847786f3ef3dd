# The server respells, drops and fills in values. Each shape is upgraded unchanged, which must show no false
# difference, and also reached from a plain object, which must show the server's spelling.
- name: quantities-unchanged
  modes: all
  old: &quantities
  - web:
      container: {resources: {limits: {cpu: 2000m, memory: 1.5Gi, ephemeral-storage: 0.1Gi}, requests: {cpu: 0.0001, memory: 1000000}}}
      pod: {volumes: [{name: scratch, emptyDir: {sizeLimit: 1024Mi}}]}
  - quota: {spec: {hard: {pods: 1000, requests.cpu: 0.5, limits.cpu: 1}}}
- {name: quantities-arrive, old: [web, quota], new: *quantities}
- name: quantities-are-respelled
  old: {web: {container: {resources: {limits: {cpu: 500m, memory: 1Gi}}}}}
  new: {web: {container: {resources: {limits: {cpu: 0.5, memory: 1024Mi}}}}}
- {name: quantity-like-text-is-text, old: {config: {data: {size: 1Gi}}}, new: {config: {data: {size: 1024Mi}}}}
- {name: port-number-as-text, old: service, new: {service: {spec: {ports: [{name: http, port: 80, targetPort: "80"}]}}}, fails: invalid Service, server-only: true}
- {name: target-port-follows-the-port, old: service, new: {service: {spec: {ports: [{name: http, port: 81}]}}}}
- name: secrets-unchanged
  modes: all
  old: &secrets {secret: {data: {both: bG9zZXM=, wrapped: "YWJj\nZGVm\n", empty: ""}, stringData: {both: wins, plain: text}}}
- {name: secrets-arrive, old: secret, new: *secrets}
- {name: secret-moves-to-string-data, old: {secret: {data: {user: YWRtaW4=}}}, new: {secret: {stringData: {user: admin}}}}
- name: empties-and-zeros-unchanged
  modes: all
  old: &empties
  - web:
      annotations: {}
      spec: {minReadySeconds: 0, paused: false, revisionHistoryLimit: 0}
      podMetadata: {annotations: {}}
      pod:
        nodeSelector: {}
        tolerations: []
        affinity: {}
        hostNetwork: false
        automountServiceAccountToken: false
        priorityClassName: ""
        volumes: [name: scratch]
      container:
        args: []
        imagePullPolicy: ""
        env: [{name: EMPTY, value: ""}]
        volumeMounts: [{name: scratch, mountPath: /tmp, subPath: "", readOnly: false}]
        securityContext: {privileged: false, runAsUser: 0, capabilities: {drop: []}}
        livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0, timeoutSeconds: 0}
  - role: {rules: []}
  - config: {data: {empty: ""}, binaryData: {}}
  - service: {spec: {clusterIP: "", ports: [{name: http, port: 80, nodePort: null}]}}
- {name: empties-and-zeros-arrive, old: [web, role, config, service], new: *empties}
- {name: empties-and-zeros-are-created, old: account, new: *empties}
- {name: empties-and-zeros-leave, old: *empties, new: [web, role, config, service]}
- name: pod-defaults-unchanged
  modes: all
  old: &pod
    daemons:
      container:
        env:
        - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        ports: [containerPort: 80]
        startupProbe: {grpc: {port: 90}}
        lifecycle: {preStop: {httpGet: {port: 80}}}
      pod:
        serviceAccountName: runner
        volumes:
        - {name: host, hostPath: {path: /var/log}}
        - {name: secret, secret: {secretName: login}}
        - {name: facts, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
        - {name: token, projected: {sources: [serviceAccountToken: {path: token}]}}
        - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}}}
- {name: pod-defaults-arrive, old: daemons, new: *pod}
- name: storage-unchanged
  modes: all
  old:
  - &database {database: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}}}
  - claim: {spec: {storageClassName: ""}}
  - storage-class
- name: claim-templates-beside-a-change
  old: *database
  new: {database: {spec: {replicas: 3, volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}}}
- name: policies-unchanged
  modes: all
  old: &policies
  - network-policy: {spec: {ingress: [{from: [], ports: [port: 80]}], egress: []}}
  - binding:
      roleRef: {apiGroup: ""}
      subjects: [{kind: User, name: ada}, {kind: Group, name: staff}, {kind: ServiceAccount, name: runner, apiGroup: ""}]
  - budget: {status: {disruptionsAllowed: 0, currentHealthy: 0, desiredHealthy: 0, expectedPods: 0}}
  - webhooks:
      webhooks:
      - name: check.example.test
        sideEffects: None
        admissionReviewVersions: [v1]
        clientConfig: {service: {name: check, namespace: $NS}}
        rules: [{apiGroups: [unserved.example.test], apiVersions: [v1], operations: [CREATE], resources: [things]}]
- {name: policies-arrive, old: [network-policy, binding, budget, webhooks], new: *policies}
- name: derived-values-unchanged
  modes: all
  old: &derived
  - limits: {spec: {limits: [{type: Container, max: {cpu: 2}}]}}
  - autoscaler: {spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}}
  - job
  - cron
  - priority
  - ingress: {spec: {defaultBackend: {service: {name: front, port: {number: 80}}}, tls: []}}
- {name: derived-values-arrive, old: [{limits: {spec: {limits: []}}}, autoscaler], new: *derived}
- {name: bare-pod-unchanged, modes: 3 4 3-4ssa, old: pod}
- name: definition-unchanged
  modes: 3 4 3-4ssa
  old: &definition
    gadget-crd:
      spec: {preserveUnknownFields: false}
      status: {acceptedNames: {kind: "", plural: ""}, conditions: [], storedVersions: []}
      version: {deprecated: false, additionalPrinterColumns: [{name: Length, type: integer, jsonPath: .spec.length, priority: 0}]}
      fields:
        length: {minimum: 0, default: 0, nullable: false, description: ""}
        marks: {type: array, minItems: 0, uniqueItems: false, items: {type: object, required: [], properties: {at: {type: string, minLength: 0, nullable: false}}}}
- {name: definition-details-arrive, old: gadget-crd, new: *definition}
