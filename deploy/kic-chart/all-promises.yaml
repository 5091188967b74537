# For Kong's `ingress` chart, after image-only.yaml: restores every promise. It replaces the gateway pods.
# A list in a values file replaces the one before it, so copy any extraObjects of your own into this one.
controller:
  # A standby takes over at once, so that a new gateway never waits for its gate.
  replicaCount: 2
  extraObjects:
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        name: '{{ .Release.Name }}-lockstep'
        namespace: '{{ include "kong.namespace" . }}'
      rules:
        # The readiness gate.
        - apiGroups: ['']
          resources: [pods/status]
          verbs: [update]
        # The Secrets of the ledger and the history, of which there are more the more objects there are.
        - apiGroups: ['']
          resources: [secrets]
          verbs: [create, update]
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        name: '{{ .Release.Name }}-lockstep'
        namespace: '{{ include "kong.namespace" . }}'
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: '{{ .Release.Name }}-lockstep'
      subjects:
        - kind: ServiceAccount
          name: '{{ include "kong.serviceAccountName" . }}'
          namespace: '{{ include "kong.namespace" . }}'

gateway:
  # The chart has no value for readiness gates. It does paste the pods' fixed hostname into their spec as it is, so this
  # leaves that empty and adds the gate, indented as that template is. Should that ever stop working, Lockstep reports
  # `no-readiness-gate`. If you set a hostname, write it in place of `null`.
  deployment:
    hostname: "null\n      readinessGates: [{ conditionType: lockstep.internal/serving }]"
  env:
    # Kong's default of 10m is about 8,000 routes.
    nginx_admin_client_max_body_size: 128m
    nginx_admin_client_body_buffer_size: 128m
