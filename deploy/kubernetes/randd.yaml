# One daemon on each GPU node, which shares the GPU with the node's pods. They reach it by the Unix
# socket, and others by the Service. Before applying it, set both images, and make the Secret randd-tls
# with tls.crt, tls.key and ca.crt (the authority of the clients). docs/clusters.md has the rest.
apiVersion: v1
kind: ConfigMap
metadata:
  name: randd
data:
  randd.conf: |
    listen = unix:/run/randd/randd.sock
    listen = tls:0.0.0.0:17380
    tls-certificate = /etc/randd-tls/tls.crt
    tls-key = /etc/randd-tls/tls.key
    tls-client-ca = /etc/randd-tls/ca.crt
    metrics = 0.0.0.0:17381
    # No require-gpu, device or backend: with any of them, the daemon would take a GPU that is in
    # exclusive-process mode from the pod that Kubernetes gives it to.
    threads = 4
    loops = 4
    max-host-memory = 2G
    # Kubernetes counts none of this, and it comes out of what the GPU's pod can use.
    max-gpu-memory = 4G
    # Pods on the node have no other daemon meanwhile.
    drain-timeout = 5s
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
      runtimeClassName: nvidia
      nodeSelector:
        nvidia.com/gpu.present: "true"
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      automountServiceAccountToken: false
      enableServiceLinks: false
      # More than the preStop pause, drain-timeout and one second together.
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 17380
        runAsGroup: 17380
        fsGroup: 17380
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        # The kubelet makes the folder for root, and fsGroup does not apply to a hostPath.
        - name: socket-folder
          image: localhost/randd
          imagePullPolicy: IfNotPresent
          command: ["chown", "17380:17380", "/run/randd"]
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: void}
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [CHOWN]
          volumeMounts:
            - {name: socket, mountPath: /run/randd}
      containers:
        - name: randd
          image: localhost/randd
          imagePullPolicy: IfNotPresent
          args: ["--config", "/etc/randd/randd.conf"]
          # A request for nvidia.com/gpu would keep every other pod off that GPU.
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
          ports:
            - name: randd
              containerPort: 17380
            - name: metrics
              containerPort: 17381
          # max-host-memory, max-socket-memory (1G by default), and 1Gi for the driver and the rest.
          resources:
            requests:
              cpu: "4"
              memory: 4Gi
            limits:
              memory: 4Gi
          # The daemon serves on while the Service's endpoints are updated. SIGTERM then drains it.
          lifecycle:
            preStop:
              exec:
                command: ["sleep", "5"]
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
            - {name: socket, mountPath: /run/randd}
            - {name: settings, mountPath: /etc/randd, readOnly: true}
            - {name: tls, mountPath: /etc/randd-tls, readOnly: true}
      volumes:
        # The folder outlives the pod, so clients that have mounted it see the next pod's socket.
        - name: socket
          hostPath:
            path: /run/randd
            type: DirectoryOrCreate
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
