# hwtally-exporter on every node. Build the image from the Containerfile beside this file, push it
# to your registry, and name it below.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: hwtally-exporter
  labels:
    app.kubernetes.io/name: hwtally-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: hwtally-exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hwtally-exporter
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9754"
    spec:
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: hwtally-exporter
          image: localhost/hwtally-exporter
          args: ["--supervised", "--listen", ":9754", "--per", "socket"]
          ports:
            - name: metrics
              containerPort: 9754
          readinessProbe:
            httpGet:
              path: /
              port: metrics
          resources:
            requests:
              cpu: 10m
              memory: 16Mi
            limits:
              memory: 128Mi
          # Kubernetes gives added capabilities to root alone. The exporter opens its counters,
          # becomes nobody, and keeps none. Nodes with perf_event_paranoid 3 need SYS_ADMIN too,
          # as do the default seccomp profiles of Docker 20.10 and of CRI-O before late 2025.
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: ["ALL"]
              add: ["PERFMON", "SETUID", "SETGID"]
            seccompProfile:
              type: RuntimeDefault
