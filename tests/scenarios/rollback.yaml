# `rollback`, which goes from the newest revision, whatever its status, to a stored one.
- name: rollback-to-the-previous-revision
  modes: 3 4 3-4
  old: [web, config, widget]
  then: [upgrade: [{web: {container: {image: "example.test/app:2"}}}, extra, {widget: {spec: {size: big}}}]]
  command: rollback rel
- name: rollback-to-a-named-revision
  old: config
  then: [upgrade: &blue {config: {data: {color: blue}}}, upgrade: [{config: {data: {color: green}}}, extra]]
  command: rollback rel 1
- {name: rollback-to-the-current-revision, old: config, command: rollback rel 1}
- {name: rollback-to-a-missing-revision, old: config, command: rollback rel 7, fails: "error: has no revision 7"}
- {name: rollback-with-no-earlier-revision, old: config, command: rollback rel, fails: "error: has no revision 0"}
- name: rollback-meets-an-edit
  old: [web, widget]
  then:
  - upgrade: [web, widget, config]
  - kubectl: &hotfix set image deployment/web app=example.test/app:hotfix
  command: rollback rel 1
  drift: Deployment image
  fate: {client: reverted, server: conflict}
  fails: {server: conflict Deployment image}
- name: rollback-replaces
  modes: "3"
  old: widget
  then: [upgrade: [widget, config], kubectl: &raise "patch widget knob --type merge -p '{\"spec\":{\"max\":30}}'"]
  command: rollback rel 1 --force
  drift: Widget max
  fate: reverted
- name: rollback-uses-the-method-of-its-target
  modes: "4"
  old: widget
  install: --server-side=false
  then: [helm: upgrade rel chart-0 --server-side=true, kubectl: *raise]
  command: rollback rel 1
  drift: Widget max
  fate: kept
- name: rollback-migrates-to-server-side-apply
  modes: 3-4ssa
  old: web
  then: [upgrade: {web: {pod: {serviceAccountName: runner}}}]
  command: rollback rel 1
- name: rollback-from-a-failed-revision
  old: config
  then: [failed-upgrade: [{config: {data: {size: large}}}, extra, broken]]
  command: rollback rel 1
  drift: [settings data.size half-applied, extra whole half-applied]
- {name: rollback-from-a-pending-revision, old: config, then: [upgrade: *blue, status: pending-upgrade], command: rollback rel 1}
- name: rollback-of-an-uninstall
  old: config
  then: [helm: uninstall rel --keep-history]
  command: rollback rel 1
- name: rollback-meets-an-object-that-it-no-longer-lists
  modes: 3 4 3-4
  old: [config, extra]
  then: [upgrade: config, create: {extra: {data: {size: large}}}]
  command: rollback rel 1
  fails: {"3": ConfigMap}
  varies: true
- name: rollback-hits-an-immutable-field
  old: secret
  then: [upgrade: config, upgrade: {secret: {type: example.test/token}}]
  command: rollback rel 1
  fails: immutable Secret
- name: rollback-keeps-a-kept-object
  old: config
  then: [upgrade: [config, {extra: {annotations: {helm.sh/resource-policy: keep}}}]]
  command: rollback rel 1
- name: rollback-runs-its-hooks
  old: [config, {hook: {annotations: {helm.sh/hook: pre-rollback}}}]
  then: [upgrade: *blue]
  command: rollback rel 1
