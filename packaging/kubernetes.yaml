# One desktop per pod, each with its own /data. Change `image` to where you pushed the Containerfile's.
#   kubectl exec desktop-0 -- a11y-cli snapshot
#   kubectl exec desktop-0 -- a11y-cli display view --listen 6080
#   kubectl port-forward desktop-0 6080
apiVersion: v1
kind: Service
metadata:
  name: desktop
spec:
  # A StatefulSet wants a service. This one exposes no port.
  clusterIP: None
  selector:
    app: a11y-cli
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: desktop
spec:
  serviceName: desktop
  replicas: 1
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app: a11y-cli
  template:
    metadata:
      labels:
        app: a11y-cli
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        # Otherwise every start would open the owner's private files to the group.
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: desktop
          image: a11y-cli
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          readinessProbe:
            exec:
              command: [a11y-cli, probe]
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests:
              cpu: 250m
              memory: 512Mi
            limits:
              memory: 2Gi
          volumeMounts:
            - name: data
              mountPath: /data
            - name: shared-memory
              mountPath: /dev/shm
      volumes:
        # Chromium needs more than a container's usual 64 MB.
        - name: shared-memory
          emptyDir:
            medium: Memory
            sizeLimit: 512Mi
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 5Gi
