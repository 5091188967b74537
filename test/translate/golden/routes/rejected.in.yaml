- options: { given: [class, edge, web] }

- step: a route serves
- kind: KongPlugin
  metadata: { name: auth }
  plugin: key-auth
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /a } }, { path: { value: /b } }], backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: guarded, annotations: { konghq.com/plugins: 'auth' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /guarded } }], backendRefs: [{ name: web, port: 80 }] }

- step: a match that Kong refuses is dropped, and the rest closed
  reject: { key: HTTPRoute/default/app, message: refused, parts: ['0.1'] }

- step: a route whose plugin Kong refuses keeps its matches, closed
  reject: { key: KongPlugin/default/auth, message: refused, parts: ['*'] }

- step: all parts refused leaves nothing
  reject: { key: HTTPRoute/default/app, message: refused, parts: ['*'] }
