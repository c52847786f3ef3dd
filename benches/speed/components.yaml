{{- range $i := until (int .Values.count) }}
{{- $name := printf "%s-%d" $.Release.Name $i }}
{{- $version := ternary $.Chart.Version "1.0.0" (eq (mod $i 10) 0) }}
{{- $metadata := printf "name: %s\nlabels:\n  app: %s\n  helm.sh/chart: %s-%s" $name $name $.Chart.Name $.Chart.Version | nindent 2 }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- $metadata }}
---
apiVersion: v1
kind: Secret
metadata: {{- $metadata }}
data:
  token: {{ sha256sum $name | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- $metadata }}
data:
  settings.ini: |
    version = {{ $version }}
    {{- range until 20 }}
    option{{ . }} = value of option {{ . }}
    {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- $metadata }}
spec:
  selector:
    app: {{ $name }}
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- $metadata }}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: {{ $name }}
  template:
    metadata:
      labels:
        app: {{ $name }}
    spec:
      serviceAccountName: {{ $name }}
      containers:
        - name: app
          image: example.test/app:{{ $version }}
          env:
            {{- range until 8 }}
            - name: OPTION_{{ . }}
              value: {{ quote . }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet:
              port: http
          resources:
            limits:
              cpu: 0.5
              memory: 256Mi
{{- end }}
