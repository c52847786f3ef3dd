# Upgrades that fail although Helm's own dry run may pass, and near misses that succeed.
- name: immutable-workload-fields
  old: [web, daemons, database, job, pod]
  new:
  - web: &relabelled {spec: {selector: {matchLabels: {app: site}}}, podMetadata: {labels: {app: site}}}
  - daemons: *relabelled
  - database: {spec: {serviceName: other}}
  - job: {container: {image: "example.test/app:2"}}
  - pod: {spec: {containers: [{name: app, image: "example.test/app:1", args: [--new]}]}}
  fails: [immutable Deployment selector, immutable DaemonSet selector, immutable StatefulSet serviceName, immutable Job template, immutable Pod]
- {name: immutable-pod-management, old: database, new: {database: {spec: {podManagementPolicy: Parallel}}}, fails: immutable StatefulSet podManagementPolicy}
- name: immutable-claim-templates
  old: {database: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}}
  new: {database: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}}}
  fails: immutable StatefulSet volumeClaimTemplates
- {name: immutable-cluster-ip, old: service, new: {service: {spec: {clusterIP: None}}}, fails: immutable Service clusterIP}
- {name: immutable-storage-class-name, old: {claim: {spec: {storageClassName: slow}}}, new: {claim: {spec: {storageClassName: fast}}}, fails: immutable PersistentVolumeClaim}
- {name: unbound-claim-grows, old: claim, new: {claim: {spec: {resources: {requests: {storage: 2Gi}}}}}, fails: immutable|admission PersistentVolumeClaim}
- name: immutable-small-objects
  old: [secret, {config: {immutable: true}}, binding, storage-class, priority]
  new:
  - secret: {type: example.test/token}
  - config: {immutable: true, data: {color: blue}}
  - binding: {roleRef: {name: editor}}
  - storage-class: {parameters: {speed: high}}
  - priority: {value: 20}
  fails: [immutable Secret type, immutable ConfigMap data, immutable RoleBinding roleRef, immutable StorageClass parameters, immutable PriorityClass value]
- {name: immutable-definition-scope, old: gadget-crd, new: {gadget-crd: {spec: {scope: Cluster}}}, fails: immutable CustomResourceDefinition scope}
- name: mutable-after-all
  old: [budget, database, pod, job, {config: {immutable: true}}]
  new:
  - budget: {spec: {selector: {matchLabels: {app: web}}}}
  - database: {spec: {minReadySeconds: 5, updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}}}
  - pod: {spec: {containers: [{name: app, image: "example.test/app:2"}]}}
  - job: {spec: {parallelism: 2}}
  - config: {immutable: true, labels: {tier: front}}
- {name: history-limit-is-mutable, needs: {kubernetes: ">=1.34"}, old: database, new: {database: {spec: {revisionHistoryLimit: 3}}}}
- name: removed-api-in-the-new-manifest
  old: config
  new: [config, &removed {budget: {apiVersion: policy/v1beta1}}]
  fails: api-not-served PodDisruptionBudget
- name: removed-api-in-the-old-manifest
  old: [config, budget]
  then: [manifest: [config, *removed]]
  fails: api-not-served PodDisruptionBudget
  drift-error: no longer serves policy/v1beta1
- {name: invalid-new-object, old: config, new: [config, broken], fails: invalid ConfigMap, server-only: true}
- {name: invalid-update, old: web, new: {web: {spec: {replicas: -1}}}, fails: invalid Deployment, server-only: true}
- name: blockers-of-several-kinds
  old: [database, widget]
  then: [kubectl: "patch widget knob --type merge -p '{\"spec\":{\"max\":30}}'"]
  new: [{database: {spec: {serviceName: other}}}, widget]
  fails: {client: immutable StatefulSet, server: [immutable StatefulSet, conflict Widget]}
  drift: Widget max
