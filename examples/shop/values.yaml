version: 1.4.0
replicas: 3
maxReplicas: 10
logLevel: info
password: example-password
