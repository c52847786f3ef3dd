# `upgrade --install` with no release, and the chart's crds/ folder.
- {name: first-install, new: [web, service, config, {secret: {stringData: {user: admin}}}, widget, cluster-role], flags: --install}
- {name: first-install-with-definitions, crds: gadget-crd, new: [gadget, config], flags: --install}
- {name: first-install-skips-definitions, crds: gadget-crd, new: config, flags: --install --skip-crds}
- {name: first-install-needs-skipped-definitions, crds: gadget-crd, new: gadget, flags: --install --skip-crds, fails: api-not-served Gadget}
- name: first-install-meets-an-existing-definition
  given: gadget-crd
  crds: {gadget-crd: {labels: {edition: second}}}
  new: gadget
  flags: --install
- {name: first-install-with-a-templated-definition, new: [gadget-crd, gadget], flags: --install, fails: api-not-served Gadget}
- name: upgrade-leaves-definitions-alone
  old-crds: gadget-crd
  old: gadget
  crds: {gadget-crd: {fields: {width: {type: integer}}}}
  flags: --install
- {name: upgrade-adds-no-definition, old: config, crds: gadget-crd, new: [config, gadget], fails: api-not-served Gadget}
- {name: release-namespace-is-missing, namespace: $NS-absent, new: config, flags: --install, fails: missing-namespace}
- {name: release-namespace-is-created, namespace: $NS-absent, new: [config, web], flags: --install --create-namespace}
- {name: release-namespace-exists-already, new: config, flags: --install --create-namespace}
- {name: other-namespace-is-missing, old: config, new: [config, {extra: {namespace: $NS-other}}], fails: missing-namespace}
- {name: other-namespace-comes-with-the-chart, old: config, new: [config, {extra: {namespace: $NS-other}}, namespace]}
- {name: first-install-meets-a-foreign-object, given: config, new: config, flags: --install, fails: ownership ConfigMap}
- name: first-install-adopts
  needs: {helm: ">=3.18"}
  given: [{config: {data: {color: blue, size: large}}}, {widget: {spec: {max: 30, size: big}}}]
  new: [config, widget]
  flags: --install --take-ownership
  fails: {server: [conflict ConfigMap color, conflict Widget max]}
- name: first-install-adopts-by-force
  modes: "4"
  given: [{config: {data: {color: blue, size: large}}}, {widget: {spec: {max: 30, size: big}}}]
  new: [config, widget]
  flags: --install --take-ownership --force-conflicts
- name: first-install-adopts-what-an-uninstall-kept
  modes: 3 4 3-4
  old: {config: {annotations: {helm.sh/resource-policy: keep}, data: {size: large}}}
  then: [helm: uninstall rel]
  new: {config: {data: {color: blue}}}
  flags: --install
- {name: first-install-of-one-object-twice, new: [config, config], flags: --install, fails: {client: invalid ConfigMap}}
- {name: first-install-of-an-invalid-object, new: [config, broken], flags: --install, fails: invalid ConfigMap, server-only: true}
