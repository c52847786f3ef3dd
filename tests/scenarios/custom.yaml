# Custom resources and their definitions.
- name: custom-edit-under-an-unchanged-chart
  modes: all
  old: widget
  then: [kubectl: &raise "patch widget knob --type merge -p '{\"spec\":{\"max\":30}}'"]
  drift: Widget spec.max
  fate: {client: kept, server: conflict}
  fails: {server: conflict Widget spec.max}
- name: custom-edit-beside-a-change
  old: widget
  then: [kubectl: *raise]
  new: {widget: {spec: {min: 2}}}
  drift: Widget spec.max
  fate: {client: kept, server: conflict}
  fails: {server: conflict Widget spec.max}
- name: custom-edit-that-the-chart-changes-too
  modes: 3 3-4
  old: widget
  then: [kubectl: *raise]
  new: {widget: {spec: {max: 20}}}
  drift: Widget spec.max
  fate: reverted
- name: custom-field-removed-by-hand
  modes: all
  old: widget
  then: [kubectl: "patch widget knob --type merge -p '{\"spec\":{\"max\":null}}'"]
  drift: Widget spec.max
  fate: {client: kept, server: reverted}
- name: custom-list-untouched-by-the-chart
  old: {widget: {spec: {routes: [&main {name: main, host: a}]}}}
  then:
  - kubectl: &add-route >-
      patch widget knob --type json -p '[{"op":"add","path":"/spec/routes/-","value":{"name":"debug"}}]'
  drift: Widget routes
  fate: kept
- name: custom-list-changed-by-the-chart
  modes: all
  old: {widget: {spec: {routes: [*main]}}}
  then: [kubectl: *add-route]
  new: {widget: {spec: {routes: [{name: main, host: b}]}}}
  drift: Widget routes
  fate: {client: reverted, server: kept}
- name: custom-typed-map-leaves-the-chart
  modes: all
  old: {widget: {spec: {settings: {ours: a}}}}
  then: [kubectl: "patch widget knob --type merge -p '{\"spec\":{\"settings\":{\"theirs\":\"b\"}}}'"]
  new: widget
  drift: Widget theirs
  fate: {client: reverted, server: kept}
- name: custom-schemaless-map-leaves-the-chart
  old: {blob: {spec: {settings: {ours: a}}}}
  then: [kubectl: "patch blob lump --type merge -p '{\"spec\":{\"settings\":{\"theirs\":\"b\"}}}'"]
  new: blob
  drift: Blob theirs
  fate: reverted
- name: custom-atomic-map-edited
  old: {widget: {spec: {selector: {app: a}}}}
  then: [kubectl: "patch widget knob --type merge -p '{\"spec\":{\"selector\":{\"zone\":\"b\"}}}'"]
  drift: Widget selector
  fate: {client: kept, server: conflict}
  fails: {server: conflict Widget selector}
- name: custom-set-changes
  old: {widget: {spec: {tags: [a, b]}}}
  then:
  - kubectl: >-
      patch widget knob --type json -p '[{"op":"add","path":"/spec/tags/1","value":"x"}]'
  new: {widget: {spec: {tags: [c, b]}}}
  drift: Widget tags
  fate: {client: reverted, server: kept}
- name: custom-defaults-are-no-difference
  modes: all
  old: {widget: {spec: {limits: {rate: 0}, size: "", settings: {}, tags: [], paused: false, steps: [run: a], routes: [name: a]}}}
- name: custom-empty-map-is-pruned-to-null-by-the-migration
  modes: 4 3-4ssa
  old: {widget: {spec: {limits: {}}}}
  fails: {3-4ssa: invalid Widget}
- name: custom-field-falls-back-to-its-default
  old: {widget: {spec: {mode: manual, limits: {rate: 1, burst: 9}}}}
  new: {widget: {spec: {limits: {rate: 1}, steps: [run: a]}}}
- name: custom-status-is-ignored
  old: {widget: {status: {ready: true}}}
  new: {widget: {status: {ready: false}}}
- name: custom-unknown-field
  old: widget
  new: {widget: {spec: {surplus: 1}}}
  fails: {server: invalid Widget}
- name: custom-null-that-is-not-nullable
  old: {widget: {spec: {size: big}}}
  new: {widget: {spec: {size: null}}}
  fails: {server: invalid Widget}
- {name: custom-null-with-a-default, old: {widget: {spec: {mode: manual}}}, new: {widget: {spec: {mode: null}}}}
- {name: custom-null-is-created, old: config, new: [config, {widget: {spec: {note: null, mode: null}}}, {blob: {spec: {size: null}}}]}
- name: custom-value-becomes-null
  old: [{widget: {spec: {note: text}}}, blob]
  new: [{widget: {spec: {note: null}}}, {blob: {spec: {size: null}}}]
- {name: custom-breaks-its-schema, old: widget, new: {widget: {spec: {min: -1}}}, fails: invalid Widget, server-only: true}
- name: custom-moves-to-another-version
  modes: all
  old: {widget: {apiVersion: example.test/v1beta1, spec: {size: big}}}
  new: {widget: {spec: {max: 11}}}
- name: definition-edited-by-hand
  old: {gadget-crd: {fields: {length: {maximum: 5}}}}
  then:
  - kubectl: >-
      patch crd gadgets.$NS.example.test --type json
      -p '[{"op":"replace","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/length/maximum","value":9}]'
  drift: CustomResourceDefinition maximum
  fate: {client: reverted, server: conflict}
  fails: {server: conflict CustomResourceDefinition versions}
- name: definition-and-resource-gain-a-field-together
  modes: "3"
  old: gadget-crd
  then: [upgrade: [gadget-crd, gadget]]
  # The objects between the two give the server time to learn the new schema.
  new: [{gadget-crd: {fields: {width: {type: integer}}}}, role, service, web, database, cron, {gadget: {spec: {width: 2}}}]
- name: definition-and-resource-are-new-together
  old: config
  new: [config, gadget-crd, gadget]
  fails: api-not-served Gadget
- name: definition-of-an-old-object-is-gone
  given: gadget-crd
  old: [config, gadget]
  then:
  - kubectl: delete crd gadgets.$NS.example.test
  - await-refusal: get --raw /apis/$NS.example.test/v1
  - kubectl: api-resources
  new: config
  fails: api-not-served Gadget
  drift-alone: Gadget missing
- name: api-service-is-patched-like-a-custom-resource
  modes: "3"
  own-cluster: true
  old: api-service
  then: [kubectl: "patch apiservice v1.extension.example.test --type merge -p '{\"spec\":{\"versionPriority\":99}}'"]
  new: {api-service: {spec: {groupPriorityMinimum: 200}}}
  drift: APIService versionPriority
  fate: kept
