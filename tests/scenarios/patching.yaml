# How built-in kinds are patched, with and without edits made by hand.
- {name: nothing-changes, modes: all, old: [web, service, config, account]}
- {name: image-changes, modes: all, old: web, new: {web: {container: {image: "example.test/app:2"}}}}
- name: objects-come-and-go
  old: [config, web, role]
  new: [extra, service, database, cron, job, binding, claim]
- name: edited-image
  modes: all
  old: web
  then: [kubectl: set image deployment/web app=example.test/app:hotfix]
  drift: Deployment image
  fate: {client: reverted, server: conflict}
  fails: {server: conflict Deployment image}
- name: edited-image-with-force-conflicts
  modes: 4 3-4ssa
  old: web
  then: [kubectl: set image deployment/web app=example.test/app:hotfix]
  flags: --force-conflicts
  drift: Deployment image
  fate: reverted
- name: edited-image-that-the-chart-catches-up-with
  old: web
  then: [kubectl: set image deployment/web app=example.test/app:2]
  new: {web: {container: {image: "example.test/app:2"}}}
  drift: Deployment image
- name: shared-field-conflicts-at-its-next-change
  old: web
  then:
  - kubectl: set image deployment/web app=example.test/app:2
  - upgrade: {web: {container: {image: "example.test/app:2"}}}
  new: {web: {container: {image: "example.test/app:3"}}}
  fails: {server: conflict Deployment image}
- name: scaled-by-hand
  modes: all
  old: {web: {spec: {replicas: 2}}}
  then: [kubectl: scale deployment/web --replicas 5]
  drift: Deployment replicas
  fate: {client: reverted, server: conflict}
  fails: {server: conflict Deployment replicas}
- {name: replicas-leave-the-chart, modes: all, old: {web: {spec: {replicas: 3}}}, new: web}
- name: autoscaled-replicas-leave-the-chart
  modes: all
  old: [{web: {spec: {replicas: 2}}}, autoscaler]
  then:
  - kubectl: &autoscale >-
      patch deployment web --subresource scale --field-manager kube-controller-manager --type merge -p '{"spec":{"replicas":7}}'
  new: [web, autoscaler]
- name: autoscaled-replicas-stay-in-the-chart
  old: [{web: {spec: {replicas: 2}}}, autoscaler]
  then: [kubectl: *autoscale]
  fails: {server: conflict Deployment replicas}
- name: field-removed-by-hand-returns
  old: {config: {data: {size: large}}}
  then: [kubectl: "patch configmap settings -p '{\"data\":{\"size\":null}}'"]
  drift: ConfigMap size
  fate: reverted
- name: object-removed-by-hand-returns
  old: [web, config]
  then: [kubectl: delete deployment web]
  drift: Deployment
  fate: reverted
- name: object-removed-by-hand-and-from-the-chart
  old: [extra, config]
  then: [kubectl: delete configmap extra]
  new: config
  drift: ConfigMap
- name: env-added-by-hand-stays
  modes: all
  old: {web: {container: {env: [&a {name: A, value: "1"}, &b {name: B, value: "2"}]}}}
  then: [kubectl: set env deployment/web DEBUG=1]
  new: {web: {container: {env: [*a, &c {name: C, value: "3"}, *b]}}}
  drift: Deployment DEBUG
  fate: kept
- name: env-reordered-around-a-foreign-entry
  old: {web: {container: {env: [*a, *b, *c]}}}
  then:
  - kubectl: >-
      patch deployment web --type json -p '[{"op":"add","path":"/spec/template/spec/containers/0/env/1","value":{"name":"X","value":"x"}}]'
  new: {web: {container: {env: [*c, *a]}}}
  drift: Deployment X
  fate: kept
- name: whole-list-leaves-the-chart
  modes: all
  old: {web: {container: {env: [*a]}}}
  then: [kubectl: set env deployment/web DEBUG=1]
  new: web
  drift: Deployment DEBUG
  fate: {client: reverted, server: kept}
- name: whole-map-leaves-the-chart
  old: {web: {podMetadata: {annotations: {ours: a}}}}
  then: [kubectl: "patch deployment web -p '{\"spec\":{\"template\":{\"metadata\":{\"annotations\":{\"theirs\":\"b\"}}}}}'"]
  new: web
  drift: Deployment theirs
  fate: {client: reverted, server: kept}
- name: node-selector-leaves-the-chart
  old: {web: {pod: {nodeSelector: {disk: ssd}}}}
  then: [kubectl: "patch deployment web -p '{\"spec\":{\"template\":{\"spec\":{\"nodeSelector\":{\"zone\":\"a\"}}}}}'"]
  new: web
  drift: Deployment nodeSelector
  fate: {client: reverted, server: kept}
- name: top-level-annotations-leave-the-chart
  old: {config: {annotations: {ours: a}}}
  then: [kubectl: annotate configmap settings theirs=b]
  new: config
  drift: ConfigMap theirs
  fate: kept
- name: edited-field-leaves-the-chart
  modes: all
  old: {config: {data: {size: large}}}
  then: [kubectl: "patch configmap settings -p '{\"data\":{\"size\":\"small\"}}'"]
  new: config
  drift: ConfigMap size
  fate: {client: reverted, server: kept}
- name: atomic-list-edited
  old: {web: {container: {args: [--quiet]}}}
  then:
  - kubectl: >-
      patch deployment web --type json -p '[{"op":"add","path":"/spec/template/spec/containers/0/args/-","value":"--debug"}]'
  drift: Deployment args
  fate: {client: reverted, server: conflict}
  fails: {server: conflict Deployment args}
- name: finalizers-merge-as-a-set
  old: {config: {finalizers: [example.test/a, example.test/b]}}
  then:
  - kubectl: >-
      patch configmap settings --field-manager operator --type json -p '[{"op":"add","path":"/metadata/finalizers/-","value":"example.test/x"}]'
  new: {config: {finalizers: [example.test/c, example.test/a]}}
- name: volume-changes-its-source
  modes: all
  old: {web: {pod: {volumes: [{name: files, configMap: {name: settings}}]}}}
  new: {web: {pod: {volumes: [{name: files, secret: {secretName: login}}]}}}
- name: containers-are-added-and-renamed
  old: web
  new:
    web:
      pod:
        initContainers: [{name: prepare, image: example.test/prepare}]
        containers: [{name: proxy, image: "example.test/proxy:1", ports: [{containerPort: 15000}]}, {name: main, image: "example.test/app:1"}]
- name: probe-changes-its-handler
  old: {web: {container: {readinessProbe: {httpGet: {port: 80}, periodSeconds: 5}}}}
  new: {web: {container: {readinessProbe: {tcpSocket: {port: 80}}}}}
- name: strategy-becomes-recreate
  modes: all
  old: web
  new: {web: {spec: {strategy: {type: Recreate}}}}
  fails: {"4": invalid Deployment}
  server-only: true
- name: restart-is-no-drift
  modes: all
  old: web
  then: [kubectl: rollout restart deployment/web]
- name: service-gains-a-port-and-node-ports
  old: service
  new: {service: {spec: {type: NodePort, ports: [{name: http, port: 80}, {name: admin, port: 9000}]}}}
- {name: service-gives-up-its-node-ports, modes: all, old: {service: {spec: {type: NodePort}}}, new: service}
- {name: service-becomes-a-load-balancer, old: service, new: {service: {spec: {type: LoadBalancer}}}}
- {name: service-becomes-an-external-name, old: service, new: {service: {spec: {type: ExternalName, externalName: example.test}}}}
- name: terminating-object-is-patched
  old: {config: {finalizers: [example.test/hold]}}
  then: [kubectl: delete configmap settings --wait=false]
  new: {config: {finalizers: [example.test/hold], data: {color: blue}}}
- name: aggregated-rules-are-wiped
  old: {cluster-role: {rules: [], aggregationRule: {clusterRoleSelectors: [matchLabels: {part-of: $NS}]}}}
  then:
  - kubectl: >-
      patch clusterrole $NS:viewer --field-manager clusterrole-aggregation-controller
      -p '{"rules":[{"apiGroups":[""],"resources":["pods"],"verbs":["get"]}]}'
  fails: {server: conflict ClusterRole rules}
- name: empty-ca-bundle-wipes-the-injected-one
  old:
    webhooks:
      webhooks:
      - &webhook
        name: check.example.test
        sideEffects: None
        admissionReviewVersions: [v1]
        clientConfig: {service: {name: check, namespace: $NS}, caBundle: ""}
  then:
  - kubectl: &inject >-
      patch validatingwebhookconfiguration $NS --field-manager cainjector
      -p '{"webhooks":[{"name":"check.example.test","clientConfig":{"caBundle":"Y2VydGlmaWNhdGU="}}]}'
  fails: {server: conflict ValidatingWebhookConfiguration caBundle}
- name: omitted-ca-bundle-is-left-alone
  old: {webhooks: {webhooks: [{<<: *webhook, clientConfig: {service: {name: check, namespace: $NS}}}]}}
  then: [kubectl: *inject]
- name: templates-see-the-revision-and-the-cluster
  given: extra
  old: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: facts}
    data:
      release: "{{ .Release.Revision }} {{ .Release.IsUpgrade }} {{ .Values.word }}"
      cluster: "{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "example.test/v1/Widget" }}"
      found: "{{ (lookup "v1" "ConfigMap" .Release.Namespace "extra").data.shape }}"
  install: --set word=kept
  then: [kubectl: "patch configmap extra -p '{\"data\":{\"shape\":\"square\"}}'"]
