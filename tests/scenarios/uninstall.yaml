# `uninstall`, whose rules for keeping an object differ from those of an upgrade.
- {name: uninstall-everything, old: [web, service, widget, cluster-role, claim], command: &uninstall uninstall rel}
- {name: uninstall-leaves-definitions-and-hooks, old-crds: gadget-crd, old: [gadget, hook], command: *uninstall}
- name: uninstall-and-the-resource-policy
  old:
  - config: {name: in-both, annotations: &keep {helm.sh/resource-policy: keep}}
  - config: {name: on-live-only}
  - config: {name: in-the-manifest-only, annotations: *keep}
  - config: {name: capitalized, annotations: {helm.sh/resource-policy: Keep}}
  - config: {name: other-word, annotations: {helm.sh/resource-policy: delete}}
  - config: {name: marked-for-another}
  then:
  - kubectl: annotate configmap on-live-only helm.sh/resource-policy=keep
  - kubectl: annotate configmap in-the-manifest-only helm.sh/resource-policy-
  - kubectl: annotate --overwrite configmap marked-for-another meta.helm.sh/release-name=other
  command: *uninstall
  drift-alone: [on-live-only resource-policy, in-the-manifest-only resource-policy]
- name: uninstall-ignores-keep-inside-a-list
  old: "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: item, annotations: {helm.sh/resource-policy: keep}}}]}"
  command: *uninstall
- {name: uninstall-of-an-object-already-gone, old: [config, extra], then: [kubectl: delete configmap extra], command: *uninstall, drift-alone: extra missing}
- name: uninstall-follows-a-failed-revision
  old: [config, account]
  then: [failed-upgrade: [config, extra, broken]]
  command: *uninstall
- {name: uninstall-of-a-pending-release, old: config, then: [status: pending-install], command: *uninstall}
- {name: uninstall-runs-its-hooks, old: [config, {hook: {annotations: {helm.sh/hook: post-delete}}}], command: uninstall rel --keep-history}
- name: uninstall-with-a-removed-api
  old: [config, budget]
  then: [manifest: [config, {budget: {apiVersion: policy/v1beta1}}]]
  command: *uninstall
  fails: api-not-served PodDisruptionBudget
  drift-error: no longer serves policy/v1beta1
- {name: uninstall-of-an-absent-release, command: *uninstall, fails: "error: there is no release rel in namespace $NS"}
