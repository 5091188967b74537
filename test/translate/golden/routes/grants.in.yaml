- options: { given: [class, edge, web] }

- step: without a grant
- kind: HTTPRoute
  metadata: { name: app, namespace: team }
  spec:
    parentRefs: [{ name: edge, namespace: default }]
    rules:
      - { backendRefs: [{ name: shared, namespace: default, port: 80 }] }

- step: the answer does not depend on whether the Service exists
- kind: Service
  metadata: { name: shared }
  spec: { ports: [{ port: 80 }] }

- step: a grant for another kind does not help
- kind: ReferenceGrant
  metadata: { name: g }
  spec:
    from: [{ group: gateway.networking.k8s.io, kind: GRPCRoute, namespace: team }]
    to: [{ group: '', kind: Service }]

- step: a grant lets traffic through
- kind: ReferenceGrant
  metadata: { name: g }
  spec:
    from: [{ group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: team }]
    to: [{ group: '', kind: Service }]

- step: a broken edit keeps the earlier version
- kind: HTTPRoute
  metadata: { name: app, namespace: team }
  spec:
    parentRefs: [{ name: edge, namespace: default }]
    rules:
      - { timeouts: { request: soon } }

- step: which loses its backend with the grant
  remove: [ReferenceGrant/default/g]
