# Hooks, which are no part of the release's objects but can stop an upgrade.
- {name: hook-runs-again-unchanged, old: [config, hook]}
- {name: hook-changes, old: [config, hook], new: [config, {hook: {data: {step: two}}}]}
- name: hook-changes-beside-one-that-does-not
  old: [config, {hook: {data: {step: one}}}, &after {hook: {name: after, annotations: {helm.sh/hook: post-upgrade}}}]
  new: [config, {hook: {data: {step: two}}}, *after]
- {name: hook-is-added, old: config, new: [config, {hook: {annotations: {helm.sh/hook: post-upgrade}}}]}
- {name: hook-outlives-the-chart, old: [config, hook], new: config}
- {name: hook-is-cleaned-up, old: [config, {hook: {annotations: {helm.sh/hook-delete-policy: hook-succeeded}}}]}
- {name: test-hook-does-not-count, old: config, new: [config, {hook: {annotations: {helm.sh/hook: test}}}]}
- {name: unknown-hook-event-is-discarded, old: config, new: [config, {hook: {annotations: {helm.sh/hook: crd-install}}}]}
- name: hook-is-in-its-own-way
  modes: 3 4 3-4
  old: &stays [config, {hook: {annotations: {helm.sh/hook-delete-policy: hook-failed}}}]
  fails: {client: hook ConfigMap}
- {name: hook-in-its-own-way-is-not-run, modes: "3", old: *stays, flags: --no-hooks}
- {name: hook-becomes-an-object, old: [config, hook], new: [config, {extra: {name: before}}], fails: ownership ConfigMap}
- {name: object-becomes-a-hook, old: [config, extra], new: [config, {hook: {name: extra}}]}
- name: hook-with-a-generated-name
  old: config
  new:
  - config
  - |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      generateName: step-
      annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed}
  fails: {server: hook|invalid}
- name: hook-with-a-generated-name-and-the-default-policy
  old: config
  new: [config, "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: step-, annotations: {helm.sh/hook: pre-upgrade}}}"]
  fails: hook|invalid
- name: hook-of-a-kind-not-served
  old: config
  new: [config, {gadget: {annotations: {helm.sh/hook: pre-upgrade}}}]
  fails: hook|api-not-served Gadget
- name: hook-is-invalid
  old: config
  new: [config, {broken: {annotations: {helm.sh/hook: post-upgrade}}}]
  fails: hook|invalid ConfigMap
  server-only: true
- name: hook-creates-the-namespace-of-an-object
  old: config
  new: [config, {namespace: {annotations: {helm.sh/hook: pre-upgrade}}}, {extra: {namespace: $NS-other}}]
