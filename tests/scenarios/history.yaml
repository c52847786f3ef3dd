# Which stored revision an upgrade starts from.
- name: failed-revision-after-a-deployed-one
  modes: all
  old: config
  then: [failed-upgrade: [{config: {data: {color: blue, size: large}}}, extra, broken]]
  new: {config: {data: {color: green}}}
  drift: [settings data.color half-applied, settings data.size half-applied, extra whole half-applied]
- name: half-applied-revision-is-drift
  old: config
  then: [failed-upgrade: [{config: {data: {color: blue}}}, broken]]
  drift: ConfigMap color
  fate: reverted
- name: failed-revision-left-an-object-that-the-chart-keeps
  old: config
  then: [failed-upgrade: [config, {extra: {data: {size: large}}}, broken]]
  new: [config, extra]
  drift: extra whole half-applied
- {name: failed-revision-that-changed-nothing, old: config, then: [failed-upgrade: [config, broken]]}
- name: failed-install-is-upgraded
  then: [failed-install: [config, extra, broken]]
  new: &facts |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {facts: "{{ .Release.Revision }} {{ .Release.IsInstall }} {{ .Release.IsUpgrade }}"}
  flags: --install
- {name: superseded-with-none-deployed, old: [config, extra], then: [status: superseded], new: *facts}
- name: highest-of-several-deployed
  old: config
  then: [upgrade: [config, extra], status: failed, upgrade: [config, account], helm: rollback rel 2]
  new: *facts
- {name: pending-install, old: config, then: [status: pending-install], fails: release-state}
- {name: pending-upgrade, old: config, then: [upgrade: extra, status: pending-upgrade], fails: release-state}
- {name: pending-rollback, modes: "3", old: config, then: [status: pending-rollback], flags: --install, fails: release-state}
- {name: uninstalling, old: config, then: [status: uninstalling], fails: release-state}
- {name: uninstalled-with-history, old: config, then: [helm: uninstall rel --keep-history], fails: release-state}
- name: uninstalled-and-installed-again
  modes: 3 4 3-4
  old: [config, extra]
  then: [helm: uninstall rel --keep-history]
  new: *facts
  flags: --install
- {name: absent-release, new: config, fails: release-state}
- {name: record-without-gzip, old: config, then: [status: deployed], new: *facts}
- name: config-map-driver
  env: {HELM_DRIVER: configmap}
  old: [config, extra]
  then: [upgrade: [config, account]]
  new: *facts
- name: more-than-nine-revisions
  modes: "3"
  old: config
  then: [&again {helm: rollback rel 1}, *again, *again, *again, *again, *again, *again, *again, *again, upgrade: [config, extra]]
  new: *facts
- name: values-are-reused
  old: &values |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {values: {{ toJson .Values | quote }}}
  install: --set first=1
  flags: --reuse-values --set second=2
- {name: values-are-dropped-by-any-new-one, old: *values, install: --set first=1, flags: --set second=2}
- {name: values-are-reset, old: *values, install: --set first=1, flags: --reset-values}
