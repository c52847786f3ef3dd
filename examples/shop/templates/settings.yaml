apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  shop.toml: |
    [server]
    port = 8080

    [log]
    level = {{ quote .Values.logLevel }}
    format = "json"
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: {{ quote .Values.password }}
