{{- range $kind := list "Alpha" "Beta" "Gamma" "Delta" }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ lower $kind }}s.large.example.test
spec:
  group: large.example.test
  scope: Namespaced
  names:
    kind: {{ $kind }}
    plural: {{ lower $kind }}s
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: As of version {{ $.Chart.Version }}.
          properties:
            {{- range $field := until (int $.Values.count) }}
            field{{ $field }}:
              type: object
              properties:
                {{- range until 4 }}
                part{{ . }}:
                  type: string
                  description: {{ repeat 4 "This sentence stands for what a real field's description says. " }}
                {{- end }}
            {{- end }}
{{- end }}
