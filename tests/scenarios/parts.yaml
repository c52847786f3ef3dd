# Small valid objects that scenarios start from.
web:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec: &workload
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: &pod
        containers: [{name: app, image: "example.test/app:1"}]
daemons: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: *workload}
database: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {<<: *workload, serviceName: db}}
job:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: migrate}
  spec: &job {template: {spec: {<<: *pod, restartPolicy: Never}}}
cron: {apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "0 3 * * *", jobTemplate: {spec: *job}}}
pod: {apiVersion: v1, kind: Pod, metadata: {name: solo}, spec: *pod}
service: {apiVersion: v1, kind: Service, metadata: {name: front}, spec: {ports: [{name: http, port: 80}]}}
config: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {color: red}}
extra: {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}, data: {shape: round}}
# The server refuses this one's key.
broken: {apiVersion: v1, kind: ConfigMap, metadata: {name: zz-broken}, data: {"not a key": x}}
secret: {apiVersion: v1, kind: Secret, metadata: {name: login}}
account: {apiVersion: v1, kind: ServiceAccount, metadata: {name: runner}}
namespace: {apiVersion: v1, kind: Namespace, metadata: {name: $NS-other}}
claim:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
quota: {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}}
limits: {apiVersion: v1, kind: LimitRange, metadata: {name: limits}}
role: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: viewer}}
cluster-role: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "$NS:viewer"}}
binding:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: viewers}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: viewer}
  subjects: [{kind: ServiceAccount, name: runner}]
budget: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: budget}, spec: {minAvailable: 1}}
network-policy: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: fence}, spec: {podSelector: {}}}
ingress: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: door}}
autoscaler:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
storage-class: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: $NS}, provisioner: example.test/disk}
priority: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: $NS}, value: 10}
webhooks: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: $NS}}
api-service:
  apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.extension.example.test}
  spec: {group: extension.example.test, version: v1, groupPriorityMinimum: 100, versionPriority: 10}
widget: {apiVersion: example.test/v1, kind: Widget, metadata: {name: knob}, spec: {min: 1, max: 10}}
blob: {apiVersion: example.test/v1, kind: Blob, metadata: {name: lump}, spec: {size: 1}}
gadget: {apiVersion: $NS.example.test/v1, kind: Gadget, metadata: {name: lever}, spec: {length: 1}}
gadget-crd:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: gadgets.$NS.example.test}
  spec:
    group: $NS.example.test
    scope: Namespaced
    names: {kind: Gadget, plural: gadgets}
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {length: {type: integer}}}}}
hook: {apiVersion: v1, kind: ConfigMap, metadata: {name: before, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}}
