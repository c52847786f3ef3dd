# Admission control, which rewrites objects or refuses them. Its rewrites are not drift.
- {name: webhook-rewrites-are-no-change, modes: all, webhook: true, old: web}
- {name: webhook-rewrites-stay-beside-a-change, webhook: true, old: web, new: {web: {spec: {replicas: 2}}}}
- {name: webhook-rewrites-a-new-image, webhook: true, old: web, new: {web: {container: {image: "example.test/app:2"}}}, server-only: true}
- {name: webhook-rewrites-a-new-object, webhook: true, old: config, new: [config, web], server-only: true}
- name: webhook-hides-no-edit
  webhook: true
  old: {web: {spec: {replicas: 2}}}
  then: [kubectl: scale deployment/web --replicas 5]
  drift: Deployment replicas
  fails: {server: conflict Deployment replicas}
- name: pod-security-refuses
  old: config
  then:
  - kubectl: label namespace $NS pod-security.kubernetes.io/enforce=restricted
  - await-refusal: run probe --image example.test/probe --dry-run=server
  new: [config, pod]
  fails: admission Pod
  server-only: true
- name: admission-policy-refuses
  needs: {kubernetes: ">=1.30"}
  old: config
  then:
  - create: |
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: $NS}
      spec:
        matchConstraints:
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}
          resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
        validations: [{expression: "object.data.color != 'blue'", reason: Forbidden, message: blue is not allowed}]
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: $NS}
      spec: {policyName: $NS, validationActions: [Deny]}
  - await-refusal: create configmap probe --from-literal color=blue --dry-run=server
  new: {config: {data: {color: blue}}}
  fails: admission ConfigMap
  server-only: true
