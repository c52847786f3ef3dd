# Which method Helm picks, replacing, and the move from client-side to server-side apply.
- name: replace-drops-what-others-added
  modes: 3 3-4
  old: [web, widget]
  then:
  - kubectl: set env deployment/web DEBUG=1
  - kubectl: annotate deployment web theirs=b
  - kubectl: &raise "patch widget knob --type merge -p '{\"spec\":{\"max\":30}}'"
  flags: --force
  drift: [Deployment DEBUG|env, Deployment theirs, Widget spec.max]
  fate: reverted
- name: replace-drops-foreign-finalizers
  modes: 3-4
  old: config
  then: [kubectl: "patch configmap settings --field-manager operator -p '{\"metadata\":{\"finalizers\":[\"example.test/x\"]}}'"]
  flags: --force-replace
- {name: replace-keeps-allocations, modes: 3 3-4, old: [{service: {spec: {type: NodePort}}}, web, account], flags: --force}
- {name: replace-fails-on-an-unchanged-job, modes: "3", old: job, flags: --force, fails: immutable|invalid Job}
- name: replace-cannot-pass-an-immutable-field
  modes: "3"
  old: database
  new: {database: {spec: {serviceName: other}}}
  flags: --force
  fails: immutable StatefulSet
- {name: replace-with-server-side-apply, modes: "4", old: config, flags: --force-replace, fails: options}
- {name: force-conflicts-with-client-side, modes: 3-4, old: config, flags: --force-conflicts, fails: options}
- name: taking-ownership-settles-no-conflict
  modes: "4"
  old: widget
  then: [kubectl: *raise]
  flags: --take-ownership
  drift: Widget spec.max
  fate: conflict
  fails: conflict Widget spec.max
- name: server-side-is-turned-off
  modes: "4"
  old: widget
  then: [kubectl: *raise]
  flags: --server-side=false
  drift: Widget spec.max
  fate: kept
- name: client-side-choice-is-remembered
  modes: "4"
  old: widget
  install: --server-side=false
  then: [kubectl: *raise]
  drift: Widget spec.max
  fate: kept
- name: method-of-a-failed-revision-counts
  modes: "4"
  old: widget
  then:
  - helm: upgrade rel chart-0 --server-side=false
  - status: failed
  - helm: rollback rel 1
  - helm: upgrade rel chart-0 --server-side=false
  - status: failed
  - kubectl: *raise
  drift: Widget spec.max
  fate: kept
- name: migration-recomputes-defaults
  modes: 3-4ssa
  old: {web: {container: {image: "example.test/app:latest"}}}
  new: web
- name: migration-removes-stale-secret-keys
  modes: 3-4ssa
  old: {secret: {stringData: {user: admin, token: first-token}}}
  then: [upgrade: &login {secret: {stringData: {user: admin}}}]
  new: *login
- name: migration-removes-a-stale-service-account
  modes: 3-4ssa
  old: {web: {pod: {serviceAccountName: runner}}}
  then: [upgrade: web]
  new: web
- name: migration-of-many-kinds-unchanged
  modes: 3-4ssa
  old: [{service: {spec: {type: NodePort}}}, daemons, database, cron, job, claim, binding, budget, autoscaler, network-policy, blob]
- name: migration-has-already-happened
  modes: "4"
  old: {web: {spec: {minReadySeconds: 5}}}
  install: --server-side=false
  then: [helm: upgrade rel chart-0 --server-side=true]
  new: web
- name: migration-after-a-return-to-client-side
  modes: "4"
  old: {config: {data: {first: a}}}
  then: [helm: upgrade rel chart-0 --server-side=false --set unused=1]
  new: {config: {data: {color: blue}}}
  flags: --server-side=true
- name: adopted-object-is-not-migrated
  modes: "4"
  old: config
  then:
  - kubectl: create configmap extra --from-literal shape=square --field-manager helm
  new: [config, extra]
  flags: --take-ownership
  fails: conflict ConfigMap shape
- name: another-applier-shares-a-field
  modes: "4"
  old: {config: {data: {size: large}}}
  then: [kubectl: apply --server-side --field-manager operator --filename chart-0/templates/all.yaml]
  new: config
- name: field-is-newer-than-helms-types
  modes: "3"
  needs: {kubernetes: ">=1.31"}
  old: {web: {pod: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}}}
  new: {web: {pod: {securityContext: {appArmorProfile: {type: Unconfined}}}}}
  varies: true
- name: kind-is-newer-than-helms-types
  modes: "3"
  needs: {kubernetes: ">=1.34"}
  old: "{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: $NS, labels: {tier: gold} }, spec: {} }"
  then: [kubectl: label deviceclass $NS tier=edited --overwrite]
  drift: DeviceClass tier
