apiVersion: example.test/v1
kind: Scaler
metadata:
  name: {{ .Release.Name }}
spec:
  deployment: {{ .Release.Name }}
  maxReplicas: {{ .Values.maxReplicas }}
