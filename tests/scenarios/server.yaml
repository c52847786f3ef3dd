# Defaults, fixed fields and managers that a reader's preview must work out as the server does.
# tests/cluster/sweep tries every field; these follow the most telling ones through Helm.

# What the server fills in is no change.
- name: job-failure-policy-gets-a-default
  old: {job: {spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [type: DisruptionTarget]}]}}}}
- name: device-request-gets-a-count
  needs: {kubernetes: ">=1.34"}
  old: |
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    metadata: {name: card}
    spec: {spec: {devices: {requests: [{name: card, exactly: {deviceClassName: cards.example.test}}]}}}
- {name: pod-keeps-the-tolerations-of-admission, old: {pod: {spec: {tolerations: [{key: spot, operator: Exists}]}}}}
- {name: admission-completes-new-objects, old: config, new: [config, pod, job, claim, service]}
- name: field-behind-a-closed-gate-is-dropped
  old: {web: {container: {lifecycle: {stopSignal: SIGUSR1}}}}
  needs: {kubernetes: ">=1.33"}
- name: metric-below-a-thousandth-changes
  old: {autoscaler: {spec: {metrics: [{type: Pods, pods: {metric: {name: drops}, target: {type: AverageValue, averageValue: 700u}}}]}}}
  new: {autoscaler: {spec: {metrics: [{type: Pods, pods: {metric: {name: drops}, target: {type: AverageValue, averageValue: 300u}}}]}}}

# Refused.
- name: balancer-gains-a-class
  old: {service: {spec: {type: LoadBalancer}}}
  new: {service: {spec: {type: LoadBalancer, loadBalancerClass: example.test/edge}}}
  fails: immutable Service loadBalancerClass
- name: headless-service-is-exposed
  old: {service: {spec: {clusterIP: None}}}
  new: {service: {spec: {type: NodePort}}}
  fails: immutable|invalid Service
- name: pod-loses-a-toleration
  old: {pod: {spec: {tolerations: [{key: spot, operator: Exists}]}}}
  new: {pod: {spec: {tolerations: [{key: arm, operator: Exists}]}}}
  fails: immutable|invalid Pod tolerations
- name: storage-class-with-empty-parameters
  modes: "3"
  needs: {kubernetes: "<1.36"}
  old: {storage-class: {parameters: {}}}
  fails: immutable|invalid StorageClass parameters
- name: history-limit-is-fixed-on-an-old-server
  needs: {kubernetes: "<1.33"}
  old: database
  new: {database: {spec: {revisionHistoryLimit: 3}}}
  fails: immutable StatefulSet revisionHistoryLimit

# Allowed, although it looks refused.
- name: claim-template-size-is-respelled
  old: {database: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}}
  new: {database: {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "1073741824"}}}}]}}}
- name: suspended-job-is-steered
  modes: "3"
  old: {job: {spec: {suspend: true}}}
  new:
    job:
      spec: {suspend: true}
      pod: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, preference: {matchExpressions: [{key: spot, operator: Exists}]}}]}}}
- {name: job-template-takes-any-label, old: cron, new: {cron: {spec: {jobTemplate: {metadata: {labels: {version: 2.0.0+rc1}}}}}}}

# A manager that wrote through another API version.
- name: cpu-target-edited-through-v1
  modes: "4"
  old: {autoscaler: {spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 40}}}]}}}
  then: &through-v1
  - kubectl: patch horizontalpodautoscalers.v1.autoscaling web --type merge -p '{"spec":{"targetCPUUtilizationPercentage":65}}'
  drift: HorizontalPodAutoscaler metrics
  fails: conflict HorizontalPodAutoscaler
- name: metric-joins-a-target-edited-through-v1
  modes: "4"
  old: {autoscaler: {spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 40}}}]}}}
  then: *through-v1
  new:
    autoscaler:
      spec:
        metrics:
        - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 90}}}
        - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 65}}}
  drift: HorizontalPodAutoscaler metrics
