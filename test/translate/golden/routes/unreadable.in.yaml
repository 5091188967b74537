- options: { given: [class, edge, web] }

- step: a route serves
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: it is kept when its parents can no longer be read
- kind: HTTPRoute
  metadata: { name: app }
  spec: { parentRefs: edge }
