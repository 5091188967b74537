- options: { given: [class, edge, web], flavors: [traditional], hide: [status], settings: { upstreamPerService: true } }

- step: each service has an upstream of its own name
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /a } }], backendRefs: [{ name: web, port: 80 }] }
      - { matches: [{ path: { value: /b } }], backendRefs: [{ name: web, port: 80 }, { name: api, port: 80 }] }
