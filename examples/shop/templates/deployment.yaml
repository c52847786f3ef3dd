apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: shop
          image: example.test/shop:{{ .Values.version }}
          envFrom:
            - secretRef:
                name: {{ .Release.Name }}
          resources:
            limits:
              cpu: 0.5
              memory: 1024Mi
          volumeMounts:
            - name: settings
              mountPath: /etc/shop
      volumes:
        - name: settings
          configMap:
            name: {{ .Release.Name }}
