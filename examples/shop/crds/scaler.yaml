apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scalers.example.test
spec:
  group: example.test
  scope: Namespaced
  names:
    kind: Scaler
    plural: scalers
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                deployment: {type: string}
                maxReplicas: {type: integer}
