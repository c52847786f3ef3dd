# One release with a little of everything. The tests fill in each object's `changes`.
name: web
namespace: prod
method: client-side
from: {revision: 7, chart: web-1.4.2}
to: {revision: 8, chart: web-1.5.0}
worthRunning: true
blockers:
- reason: immutable
  message: "StatefulSet prod/db: spec.volumeClaimTemplates cannot be changed"
  object: {apiVersion: apps/v1, kind: StatefulSet, namespace: prod, name: db}
  path: spec.volumeClaimTemplates
consequences:
- kind: data-loss
  message: PersistentVolumeClaim prod/uploads is deleted, and its data with it
  object: {apiVersion: v1, kind: PersistentVolumeClaim, namespace: prod, name: uploads}
- kind: rotation
  message: Secret prod/web gets a new value for token
  object: {apiVersion: v1, kind: Secret, namespace: prod, name: web}
- kind: restart
  message: Deployment prod/web restarts 3 pods
  object: {apiVersion: apps/v1, kind: Deployment, namespace: prod, name: web}
warnings: [Revision 6 failed.]
unchecked: Admission was not checked, since this account may not write.
ignored: 2
values:
- {path: replicas, before: 2, after: 3, origin: chart default, chartDefault: true}
- {path: image.tag, before: (hidden), after: (hidden), origin: "prod.yaml:12"}
hooks:
- {apiVersion: batch/v1, kind: Job, namespace: prod, name: migrate, action: none, events: [pre-upgrade], runs: true}
objects:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  name: "web:reader"
  action: create
  source: web/templates/rbac.yaml
  after: {kind: ClusterRole, metadata: {name: "web:reader"}, rules: [{resources: [pods], verbs: [get]}]}
- apiVersion: v1
  kind: ConfigMap
  namespace: prod
  name: settings
  action: update
  adoptedFrom: prod/legacy
  before:
    metadata: {labels: {helm.sh/chart: web-1.4.2}}
    data: {app.yaml: "server:\n  port: 80\nlog:\n  a: 1\n  b: 2\n  c: 3\n  d: 4\n  level: info\n"}
  after:
    metadata: {labels: {helm.sh/chart: web-1.5.0}}
    data: {app.yaml: "server:\n  port: 80\nlog:\n  a: 1\n  b: 2\n  c: 3\n  d: 4\n  level: debug\n"}
- apiVersion: apps/v1
  kind: Deployment
  namespace: prod
  name: web
  action: update
  evidence: server
  note: restarts 3 pods
  before:
    metadata: {labels: {helm.sh/chart: web-1.4.2}}
    spec:
      replicas: 3
      template: {spec: {containers: [{name: web, env: [{name: A}, {name: B}], image: "example.test/web:hotfix"}]}}
  after:
    metadata: {labels: {helm.sh/chart: web-1.5.0}}
    spec:
      replicas: 3
      template: {spec: {containers: [{name: web, env: [{name: B}, {name: A}], image: "example.test/web:1.5.0"}]}}
  drift:
  - path: spec.template.spec.containers[name=web].image
    chart: example.test/web:1.4.2
    live: example.test/web:hotfix
    manager: kubectl-set
    time: "2026-01-01T00:00:00Z"
    fate: reverted
  restore: {patch: [{op: replace, path: /spec/template/spec/containers/0/image, value: "example.test/web:1.4.2"}]}
- apiVersion: v1
  kind: PersistentVolumeClaim
  namespace: prod
  name: uploads
  action: delete
  before: {kind: PersistentVolumeClaim, metadata: {name: uploads}}
- apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  namespace: prod
  name: web
  action: none
  drift: [{path: spec.maxReplicaCount, chart: 10, live: 30, manager: kubectl-edit, time: "2026-01-02T19:00:00Z", fate: kept}]
  restore: {patch: [{op: replace, path: /spec/maxReplicaCount, value: 10}]}
- apiVersion: v1
  kind: Secret
  namespace: prod
  name: web
  action: update
  before: {data: {token: "(hidden: old value)", user: (hidden)}}
  after: {data: {token: "(hidden: new value)", user: (hidden)}}
  changes: [{path: data.token, before: "(hidden: old value)", after: "(hidden: new value)", regenerated: true}]
  drift: [{path: data.extra, live: (hidden), manager: kubectl-patch, fate: kept}]
  restore: withheld
- apiVersion: v1
  kind: Service
  namespace: prod
  name: web
  action: update
  before: {metadata: {labels: {helm.sh/chart: web-1.4.2}}}
  after: {metadata: {labels: {helm.sh/chart: web-1.5.0}}}
- apiVersion: v1
  kind: ServiceAccount
  namespace: prod
  name: web
  action: create
  after: &account {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
  drift: [{path: "", fate: reverted}]
  restore: {create: *account}
- apiVersion: apps/v1
  kind: StatefulSet
  namespace: prod
  name: db
  action: update
  before: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]}}
  after: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 2Gi}}}}]}}
