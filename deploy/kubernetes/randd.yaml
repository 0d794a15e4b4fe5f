# One daemon on each GPU node, behind one Service. Before applying it, set the image, and make the
# Secret randd-tls with tls.crt, tls.key and ca.crt (the authority of the clients).
apiVersion: v1
kind: ConfigMap
metadata:
  name: randd
data:
  randd.conf: |
    listen = tls:0.0.0.0:17380
    tls-certificate = /etc/randd-tls/tls.crt
    tls-key = /etc/randd-tls/tls.key
    tls-client-ca = /etc/randd-tls/ca.crt
    metrics = 0.0.0.0:17381
    require-gpu = true
    threads = 4
    loops = 4
    max-host-memory = 2G
    drain-timeout = 10s
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: randd
  labels:
    app.kubernetes.io/name: randd
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: randd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: randd
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "17381"
    spec:
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 17380
        runAsGroup: 17380
        fsGroup: 17380
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: randd
          image: localhost/randd
          imagePullPolicy: IfNotPresent
          args: ["--config", "/etc/randd/randd.conf"]
          ports:
            - name: randd
              containerPort: 17380
            - name: metrics
              containerPort: 17381
          resources:
            requests:
              cpu: "4"
              memory: 3Gi
            limits:
              memory: 3Gi
              nvidia.com/gpu: "1"
          # For a GPU that is newer than the toolkit, the driver first compiles the kernels.
          startupProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: settings, mountPath: /etc/randd, readOnly: true}
            - {name: tls, mountPath: /etc/randd-tls, readOnly: true}
      volumes:
        - name: settings
          configMap:
            name: randd
        - name: tls
          secret:
            secretName: randd-tls
            defaultMode: 288 # 0440
---
apiVersion: v1
kind: Service
metadata:
  name: randd
spec:
  selector:
    app.kubernetes.io/name: randd
  ports:
    - name: randd
      port: 17380
      targetPort: randd
