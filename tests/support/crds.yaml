# The custom kinds that every test cluster serves. A Widget has a list and a map of each type; a Blob has no schema.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - &version
    name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            properties:
              min: {type: integer, minimum: 0}
              max: {type: integer}
              size: {type: string}
              mode: {type: string, default: auto}
              note: {type: string, nullable: true}
              paused: {type: boolean}
              port: {x-kubernetes-int-or-string: true}
              limits:
                type: object
                properties:
                  rate: {type: integer}
                  burst: {type: integer, default: 5}
              settings: {type: object, additionalProperties: {type: string}}
              selector: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
              tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              steps:
                type: array
                items:
                  type: object
                  properties:
                    run: {type: string}
                    retries: {type: integer, default: 3}
              routes:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    host: {type: string}
                    weight: {type: integer, default: 1}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
  - {<<: *version, name: v1beta1, storage: false}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: blobs.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Blob, plural: blobs}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
