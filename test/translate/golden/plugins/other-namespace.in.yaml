- options: { given: [class, edge, web] }

- step: without a grant the route is closed
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'security:auth' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: the answer does not depend on whether the plugin exists
- kind: KongPlugin
  metadata: { name: auth, namespace: security }
  plugin: key-auth

- step: a grant opens it
- kind: ReferenceGrant
  metadata: { name: g, namespace: security }
  spec:
    from: [{ group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: default }]
    to: [{ group: configuration.konghq.com, kind: KongPlugin }]

- step: revoking the grant closes it at once
  remove: [ReferenceGrant/security/g]
