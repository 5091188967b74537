# Runs Lockstep beside KIC, changing nothing. The names are those of the release `kong` in the namespace `kong`. Copy
# any other CONTROLLER_ variables, and the volumes that they need, from KIC's Deployment.
apiVersion: v1
kind: Pod
metadata:
  name: lockstep-shadow
  namespace: kong
spec:
  serviceAccountName: kong-controller
  containers:
    - name: lockstep
      image: registry.example.com/lockstep:0.1.0
      args:
        - --shadow
        - --kong-admin-svc=kong/kong-gateway-admin
        - --kong-admin-tls-skip-verify
        - --publish-service=kong/kong-gateway-proxy
      securityContext:
        runAsNonRoot: true
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
        seccompProfile: { type: RuntimeDefault }
