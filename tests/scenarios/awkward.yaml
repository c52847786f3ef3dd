# Input that is legal, or nearly so, and that Helm or the server treats in a surprising way.
- name: duplicate-env-is-created
  old: config
  new: [config, &twice {web: {container: {env: [&a1 {name: A, value: "1"}, &b {name: B, value: b}, {name: A, value: "2"}]}}}]
  fails: {server: invalid Deployment}
- {name: duplicate-env-is-unchanged, modes: 3 3-4, old: *twice}
- {name: duplicate-env-changes, modes: 3 3-4, old: *twice, new: {web: {container: {env: [*a1, *b, {name: A, value: "3"}]}}}}
- {name: duplicate-env-is-removed, modes: 3 3-4ssa, old: *twice, new: &once {web: {container: {env: [*a1, *b]}}}}
- {name: duplicate-env-is-added, old: *once, new: *twice, fails: {server: invalid Deployment}}
- name: service-port-gains-a-protocol
  old: &tcp {service: {spec: {ports: [&tcp-port {name: tcp, port: 53, protocol: TCP}]}}}
  new: &both {service: {spec: {ports: [*tcp-port, {name: udp, port: 53, protocol: UDP}]}}}
- name: service-port-of-a-pair-changes
  old: *both
  new: {service: {spec: {ports: [*tcp-port, {name: udp, port: 53, protocol: UDP, targetPort: 5353}]}}}
- {name: service-port-loses-a-protocol, old: *both, new: *tcp, fails: {client: invalid Service}, server-only: true}
- name: container-port-gains-a-protocol
  old: &one {web: {container: {ports: [{containerPort: 53, protocol: TCP}]}}}
  new: &pair {web: {container: {ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]}}}
- name: container-port-gains-a-protocol-in-front
  old: *one
  new: {web: {container: {ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53, protocol: TCP}]}}}
- {name: container-port-loses-a-protocol, old: *pair, new: *one}
- name: null-field-removes-a-foreign-value
  old: {web: {pod: {nodeSelector: null}}}
  then: [kubectl: "patch deployment web -p '{\"spec\":{\"template\":{\"spec\":{\"nodeSelector\":{\"zone\":\"a\"}}}}}'"]
  drift: Deployment nodeSelector
  fate: {client: reverted, server: conflict}
  fails: {server: conflict Deployment nodeSelector}
- name: null-replicas
  old: {web: {spec: {replicas: null}}}
  then: [kubectl: scale deployment/web --replicas 4]
  drift: Deployment spec.replicas
  fate: {client: reverted, server: conflict}
  fails: {server: conflict Deployment replicas}
- {name: null-pod-annotations, old: {web: {podMetadata: {annotations: null}}}, then: [kubectl: rollout restart deployment/web]}
- {name: empty-pod-annotations, old: {web: {podMetadata: {annotations: {}}}}, then: [kubectl: rollout restart deployment/web]}
- name: null-map-values-are-created
  old: account
  new: &nulls [account, {config: {data: {size: null}}}, {web: {container: {resources: {limits: {cpu: null}}}}}]
- {name: null-map-values-at-the-next-upgrade, old: *nulls}
- {name: null-label-and-annotation, old: config, new: {config: {labels: {tier: null}, annotations: {note: null}}}}
- name: null-label-beside-others
  old: {config: {labels: {tier: null, team: shop}}}
  new: {config: {labels: {tier: null, team: web}}}
- {name: numeric-label, old: config, new: {config: {labels: {version: 2}}}, fails: invalid ConfigMap labels.version}
- {name: boolean-annotation, old: config, new: {config: {annotations: {scrape: true}}}, fails: invalid ConfigMap annotations.scrape}
- {name: unknown-field, old: web, new: {web: {container: {surplus: 1}}}, fails: {server: invalid Deployment}}
- name: unknown-field-without-validation
  modes: "4"
  old: web
  new: {web: {spec: {surplus: 1}}}
  flags: --disable-openapi-validation
  fails: invalid Deployment
- {name: unknown-map-changes, modes: 3 3-4, old: {web: {spec: {surplus: {a: 1}}}}, new: {web: {spec: {surplus: {a: 2}}}}, fails: invalid Deployment}
- {name: wrong-type, old: web, new: {web: {spec: {replicas: "2"}}}, fails: invalid Deployment}
- {name: number-in-a-config-map, old: config, new: {config: {data: {port: 80}}}, fails: invalid ConfigMap}
- {name: one-object-twice, old: config, new: [{config: {data: {color: green, size: large}}}, {config: {data: {color: blue}}}]}
- name: generated-name
  old: config
  new: [config, "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: made-}}"]
  fails: invalid ConfigMap
- name: string-data-key-is-dropped
  old: {secret: {stringData: {user: admin, token: first-token}}}
  new: {secret: {stringData: {user: root}}}
- {name: bad-base64, old: secret, new: {secret: {data: {token: not-base64}}}, fails: invalid Secret}
- {name: service-account-is-dropped, old: {web: {pod: {serviceAccountName: runner}}}, new: web}
- {name: service-account-changes, old: {web: {pod: {serviceAccountName: runner}}}, new: {web: {pod: {serviceAccountName: walker}}}}
- name: env-value-swapped-for-a-reference-by-hand
  old: *once
  then:
  - kubectl: >-
      patch deployment web --type json
      -p '[{"op":"replace","path":"/spec/template/spec/containers/0/env/0","value":{"name":"A","valueFrom":{"secretKeyRef":{"name":"s","key":"k"}}}}]'
  drift: Deployment name=A
  fails: invalid Deployment
  server-only: true
- name: yaml-scalars
  old: blob
  new: |
    apiVersion: example.test/v1
    kind: Blob
    metadata: {name: lump}
    spec:
      mode: 0644
      switches: [yes, no, on, off, ~]
      y: key
      whole: 1.0
      large: 1e3
      hex: 0x1F
      grouped: 1_000
      day: 2024-01-31
      clock: 12:30
      twice: first
      twice: last
- name: anchors-and-unusual-text
  old: config
  new: "# only a comment\r\n---\r\napiVersion: v1\r\nkind: ConfigMap\r\nmetadata:\r\n  name: settings\r\n  labels: &shared {tier: front}\r\ndata:\r\n  <<: *shared\r\n  text: |\r\n    naïve ☃ 🚀\r\n    second line"
- name: trailing-blank-lines
  modes: 3 4 3-4
  old: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  text: |+\n    line\n\n\n"
