# What counts as the same object, who owns it, and when it is deleted.
- name: injected-metadata-overrides-the-chart
  old: {web: {labels: {app.kubernetes.io/managed-by: Tiller}, annotations: {meta.helm.sh/release-name: other}}}
- name: ownership-marks-removed-by-hand
  old: config
  then: [kubectl: label configmap settings app.kubernetes.io/managed-by-, kubectl: annotate configmap settings meta.helm.sh/release-name-]
- {name: new-object-belongs-to-nobody, given: extra, old: config, new: [config, extra], fails: ownership ConfigMap}
- name: new-object-belongs-to-another-release
  given: {extra: {labels: &managed {app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: other, meta.helm.sh/release-namespace: $NS}}}
  old: config
  new: [config, extra]
  fails: ownership ConfigMap
- name: new-object-lacks-only-the-label
  given: {extra: {annotations: &ours {meta.helm.sh/release-name: rel, meta.helm.sh/release-namespace: $NS}}}
  old: config
  new: [config, extra]
  fails: ownership ConfigMap
- name: new-object-is-marked-as-ours
  modes: all
  given: {extra: {labels: *managed, annotations: *ours, data: {size: large}}}
  old: config
  new: [config, {extra: {data: {weight: light}}}]
- name: upgrade-adopts-a-built-in
  needs: {helm: ">=3.17"}
  given: {extra: {data: {shape: square, size: large}}}
  old: config
  new: [config, extra]
  flags: --take-ownership
  fails: {server: conflict ConfigMap shape}
- name: upgrade-adopts-a-custom-resource
  modes: 3 4 3-4
  needs: {helm: ">=3.17"}
  given: {widget: {spec: {max: 30}}}
  old: config
  new: [config, widget]
  flags: --take-ownership
  fails: {server: conflict Widget max}
- name: adopted-custom-resource-is-labelled-one-upgrade-later
  modes: "3"
  needs: {helm: ">=3.17"}
  given: {widget: {spec: {max: 30}}}
  old: config
  install: --take-ownership
  then: [upgrade: [config, widget]]
  new: [config, widget]
  drift: Widget max
  fate: kept
- name: api-version-moves
  modes: all
  old: {autoscaler: {apiVersion: autoscaling/v1, spec: {targetCPUUtilizationPercentage: 60}}}
  new: {autoscaler: {spec: {maxReplicas: 12}}}
- name: api-version-moves-on-an-unmarked-object
  old: {autoscaler: {apiVersion: autoscaling/v1}}
  then: [kubectl: label hpa web app.kubernetes.io/managed-by-]
  new: autoscaler
  fails: ownership HorizontalPodAutoscaler
- {name: namespace-changes, given: namespace, old: config, new: {config: {namespace: $NS-other}}}
- {name: namespace-is-spelled-out, old: config, new: {config: {namespace: $NS}}}
- {name: namespace-on-a-cluster-scoped-object, old: cluster-role, new: {cluster-role: {namespace: elsewhere}}}
- {name: kinds-share-a-name, old: [config, {secret: {name: settings}}], new: [{account: {name: settings}}, config]}
- name: list-is-flattened
  old: [config, account]
  new: |
    apiVersion: v1
    kind: List
    items:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {color: blue}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: no-hook, annotations: {helm.sh/hook: pre-upgrade}}}
- {name: keep-in-both, old: [config, {extra: {annotations: &keep {helm.sh/resource-policy: keep}}}], new: config}
- name: keep-on-live-only
  old: [config, extra]
  then: [kubectl: annotate configmap extra helm.sh/resource-policy=keep]
  new: config
  drift: ConfigMap resource-policy
- name: keep-in-the-manifest-only
  old: [config, {extra: {annotations: *keep}}]
  then: [kubectl: annotate configmap extra helm.sh/resource-policy-]
  new: config
  drift: ConfigMap annotations
- {name: keep-spelled-otherwise, old: [config, {extra: {annotations: {helm.sh/resource-policy: Keep}}}], new: config}
- name: dropped-object-now-marked-for-another-release
  old: [config, extra]
  then: [kubectl: annotate --overwrite configmap extra meta.helm.sh/release-name=other]
  new: config
- {name: dropped-object-has-a-finalizer, old: [config, claim], new: config}
- {name: chart-renders-nothing, old: [config, web], new: "# nothing"}
