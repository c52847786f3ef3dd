# Templates with text that was never meant for one: the output of `kubectl get`, and the directives of a patch.

- {name: pasted-version-is-stale, old: config, new: {config: {metadata: {resourceVersion: "1"}}}, fails: invalid resourceVersion}
- {name: pasted-uid-is-anothers, old: config, new: {config: {metadata: {uid: &uid 0b0e6d1c-1111-4222-8333-444455556666}}}, fails: invalid uid}
- name: pasted-uid-in-a-new-object
  old: config
  new: [config, extra: {metadata: {uid: *uid}}]
  fails: {server: invalid uid}
- {name: pasted-version-in-a-new-object, old: config, new: [config, extra: {metadata: {resourceVersion: "1"}}]}
- name: pasted-times-are-passed-over
  old: config
  new: {config: {metadata: {creationTimestamp: "2020-01-01T00:00:00Z", generation: 3}}}
- name: pasted-managers
  old: config
  new: [config, extra: {metadata: {managedFields: [{manager: kubectl, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {}}}]}}]
  fails: {server: invalid managedFields}
- {name: pasted-status-of-a-kind-without-one, old: config, new: {config: {status: {}}}, fails: {server: invalid status}}

- name: directive-in-a-list-item-is-dropped
  modes: "3"
  old: &variables {web: {container: {env: [{name: A, value: "1"}, {name: B, value: "2"}]}}}
  new: {web: {container: {env: [{name: A, value: "1"}, {name: B, $patch: replace, value: "3"}]}}}
- name: directive-beside-a-deletion-replaces-the-list
  modes: "3"
  old: {web: {container: {env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: C, value: "3"}]}}}
  new: {web: {container: {env: [{name: A, value: "1"}, {name: B, $patch: replace, value: "3"}]}}}
- name: directive-in-a-map-is-dropped
  modes: "3"
  old: *variables
  new: {web: {spec: {strategy: {$patch: replace, type: Recreate}}}}
- name: directive-leaves-the-template
  modes: "3"
  old: {web: {container: {env: [{name: A, value: "1"}, {name: B, $patch: replace, value: "2"}]}}}
  new: *variables
  fails: invalid Deployment
