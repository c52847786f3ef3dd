# What the generator draws from. A key that ends in ? is there half the time. $one picks an option; $some picks any of
# them, in any order; and $several picks at least one. The choices are few, so that edits and upgrades often collide.
pieces:
- &word {$one: [red, green, blue]}
- &flag {$one: [true, false]}
- &count {$one: [0, 1, 2, 5]}
- &words {"a?": *word, "b?": *word, "example.test/c?": *word}
- &metadata {"labels?": *words, "annotations?": *words}
- &probe
  httpGet: {port: {$one: [80, http]}, "path?": {$one: [/, /ready]}}
  "initialDelaySeconds?": *count
  "timeoutSeconds?": *count
- &container
  name: app
  image: {$one: ["example.test/app:1", "example.test/app:2", example.test/app]}
  "imagePullPolicy?": {$one: [Always, IfNotPresent, ""]}
  "args?": {$some: [--a, --b, --c]}
  "env?":
    $some:
    - {name: A, value: *word}
    - {name: B, value: {$one: ["", text]}}
    - {name: C, value: *word}
    - {name: NODE, valueFrom: {fieldRef: {fieldPath: {$one: [spec.nodeName, metadata.name]}}}}
    - {name: TOKEN, valueFrom: {secretKeyRef: {name: *word, key: token, "optional?": *flag}}}
  "envFrom?": {$some: [configMapRef: {name: *word}, secretRef: {name: *word}]}
  "ports?":
    $some:
    - {containerPort: 80, "name?": http, "protocol?": TCP}
    - {containerPort: 53, protocol: UDP}
    - {containerPort: {$one: [9000, 9001]}}
  "resources?":
    "limits?": {"cpu?": {$one: [2, 2000m, "2.5"]}, "memory?": {$one: [1Gi, 1024Mi, 1.5Gi]}}
    "requests?": {"cpu?": {$one: [0.5, 500m, 1]}}
  "readinessProbe?": *probe
  "securityContext?":
    "privileged?": false
    "runAsUser?": *count
    "capabilities?": {"drop?": {$some: [ALL, NET_RAW]}}
  "volumeMounts?": {$some: [{name: files, mountPath: /a, "readOnly?": *flag}, {name: files, mountPath: /b, "subPath?": {$one: ["", b]}}]}
- &pod
  containers: {$several: [*container, {name: proxy, image: {$one: ["example.test/proxy:1", "example.test/proxy:2"]}, "tty?": *flag}]}
  "initContainers?": {$some: [{name: first, image: "example.test/init:1", "command?": [*word]}, {name: second, image: "example.test/init:1"}]}
  volumes:
  - $one:
    - {name: files, emptyDir: {"sizeLimit?": {$one: [1Gi, 2048Mi]}}}
    - {name: files, configMap: {name: *word, "defaultMode?": 256}}
    - {name: files, secret: {secretName: *word}}
  "nodeSelector?": *words
  "serviceAccountName?": *word
  "hostPID?": *flag
  "automountServiceAccountToken?": *flag
  "terminationGracePeriodSeconds?": *count
  "tolerations?": {$some: [{key: a, operator: Exists}, {key: b, value: *word}]}
  "imagePullSecrets?": {$some: [name: a, name: b]}
  "hostAliases?": {$some: [{ip: 192.0.2.1, hostnames: [*word]}, {ip: 192.0.2.2, hostnames: [*word]}]}
  "securityContext?": {"fsGroup?": *count, "supplementalGroups?": {$some: [1, 2]}}
  "topologySpreadConstraints?": {$some: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: {$one: [1, 2]}}]}
- &workload
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web, "tier?": *word}, "annotations?": *words}, spec: *pod}
  "minReadySeconds?": *count
  "revisionHistoryLimit?": *count
- &rules
  $some:
  - {apiGroups: [""], resources: {$several: [pods, services]}, verbs: {$several: [get, list, watch]}}
  - {apiGroups: [apps], resources: [deployments], verbs: [get], "resourceNames?": {$some: [a, b]}}

kinds:
- &deployment
  apiVersion: apps/v1
  kind: Deployment
  metadata: *metadata
  spec:
    <<: *workload
    "replicas?": *count
    "strategy?": {$one: [{}, {type: RollingUpdate, "rollingUpdate?": {"maxSurge?": {$one: [1, 50%]}}}, {type: Recreate}]}
- *deployment
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: *metadata
  spec: {<<: *workload, "updateStrategy?": {$one: [{type: OnDelete}, {"rollingUpdate?": {maxUnavailable: {$one: [1, 2]}}}]}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: *metadata
  spec:
    selector: {matchLabels: {app: web}}
    template: {metadata: {labels: {app: web}}, spec: *pod}
    serviceName: db
    "replicas?": *count
    "updateStrategy?": {type: RollingUpdate, "rollingUpdate?": {"partition?": *count}}
    volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
- apiVersion: batch/v1
  kind: CronJob
  metadata: *metadata
  spec:
    schedule: {$one: ["0 3 * * *", "@hourly"]}
    "suspend?": *flag
    "successfulJobsHistoryLimit?": *count
    jobTemplate: {spec: {"backoffLimit?": *count, template: {spec: {<<: *pod, restartPolicy: {$one: [Never, OnFailure]}}}}}
- &service
  apiVersion: v1
  kind: Service
  metadata: *metadata
  spec:
    "type?": {$one: [ClusterIP, ClusterIP, NodePort]}
    "selector?": *words
    "sessionAffinity?": {$one: [None, ClientIP]}
    "publishNotReadyAddresses?": *flag
    ports:
      $several:
      - {name: http, port: 80, "targetPort?": {$one: [8080, http]}, "appProtocol?": http}
      - {name: dns, port: 53, protocol: UDP}
      - {name: admin, port: {$one: [9000, 9001]}, "protocol?": TCP}
- *service
- {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: *metadata, "rules?": *rules}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: *metadata
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: viewer}
  "subjects?": {$some: [{kind: User, name: *word}, {kind: Group, name: staff, "apiGroup?": rbac.authorization.k8s.io}, {kind: ServiceAccount, name: *word}]}
- apiVersion: v1
  kind: ServiceAccount
  metadata: *metadata
  "automountServiceAccountToken?": *flag
  "secrets?": {$some: [name: a, name: b, name: c]}
  "imagePullSecrets?": {$some: [name: a, name: b]}
- &widget
  apiVersion: example.test/v1
  kind: Widget
  metadata: *metadata
  spec:
    min: *count
    "max?": *count
    "mode?": *word
    "paused?": *flag
    "port?": {$one: [80, http]}
    "limits?": {"rate?": *count, "burst?": *count}
    "settings?": *words
    "selector?": *words
    "tags?": {$some: [a, b, c]}
    "steps?": {$some: [{run: *word, "retries?": *count}, {run: last}]}
    "routes?": {$some: [{name: a, "host?": *word, "weight?": *count}, {name: b, "host?": *word}, {name: c}]}
    "extra?": {"text?": *word, "map?": *words, "list?": {$some: [1, {a: *word}]}}
- *widget
