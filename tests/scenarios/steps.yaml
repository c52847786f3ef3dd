# Upgrades whose outcome depends on what Helm's earlier steps leave.
# A scenario that names a cluster IP has its own, and one mode, as all plays share a cluster.
- name: renamed-service-asks-for-its-cluster-ip
  modes: "3"
  old: {service: {spec: {clusterIP: 10.96.0.201}}}
  new: {service: {name: door, spec: {clusterIP: 10.96.0.201}}}
  fails: invalid Service clusterIP
- name: cluster-ip-is-held-outside-the-release
  modes: "4"
  given: {service: {name: outsider, spec: {clusterIP: 10.96.0.202}}}
  old: config
  new: [config, {service: {spec: {clusterIP: 10.96.0.202}}}]
  fails: invalid Service clusterIP
- name: cluster-ip-is-freed-in-time
  modes: "4"
  old: {service: {spec: {clusterIP: 10.96.0.203}}}
  new: {service: {name: door, annotations: {helm.sh/hook: post-upgrade}, spec: {clusterIP: 10.96.0.203}}}
- name: service-is-dropped-and-made-again-by-a-hook
  old: [config, service]
  new: [config, {service: {annotations: {helm.sh/hook: post-upgrade}}}]
- name: hook-makes-a-service-anew-before-its-update
  old: service
  new: [{service: {annotations: {helm.sh/hook: pre-upgrade}}}, service]
- name: hook-makes-an-immutable-object-anew-before-its-update
  old: {config: {immutable: true}}
  new:
  - config: {immutable: true, data: {color: blue}, annotations: {helm.sh/hook: pre-upgrade}}
  - config: {immutable: true, data: {color: blue}}
- name: priority-class-is-gone-with-its-hook
  old: config
  new:
  - config
  - priority: {annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded}}
  - pod: {spec: {priorityClassName: $NS}}
  fails: admission Pod
- name: priority-class-is-missing-in-a-new-namespace
  old: config
  new: [config, namespace, {pod: {namespace: $NS-other, spec: {priorityClassName: $NS}}}]
  fails: admission Pod
- name: limit-range-refuses-an-apply-that-changes-nothing
  old: {claim: {spec: {resources: {requests: {storage: 2Gi}}}}}
  then:
  - create: {limits: {spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Gi}}]}}}
  - await-refusal: label pvc data probe=yes --dry-run=server
  fails: {server: admission PersistentVolumeClaim}
- name: replacing-takes-the-last-finalizer
  modes: "3"
  old: claim
  then: [kubectl: delete pvc data --wait=false]
  flags: --force
- name: dropped-definition-takes-the-objects-that-stay
  old: gadget-crd
  then: [upgrade: [gadget-crd, gadget]]
  new: [gadget, {gadget: {name: second}}]
- name: runtime-class-comes-with-a-hook
  old: config
  new:
  - config
  - "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: $NS, annotations: {helm.sh/hook: pre-upgrade}}, handler: runc}"
  - pod: {spec: {runtimeClassName: $NS}}
- name: namesake-of-another-kind-lifts-no-refusal
  old: config
  new: [config, {account: {name: $NS}}, {pod: {spec: {runtimeClassName: $NS}}}]
  fails: admission Pod
  server-only: true
- name: priority-class-comes-before-its-pod
  old: config
  new: [config, priority, role, service, {pod: {spec: {priorityClassName: $NS}}}]
