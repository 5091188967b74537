- options: { given: [class, edge, web] }

- step: CORS is carried by a pre-function
- kind: HTTPRoute
  metadata: { name: cors }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - matches: [{ path: { value: /cors } }]
        filters: [{ type: CORS, cors: { allowOrigins: ['https://*.a.test'], allowMethods: ['*'] } }]
        backendRefs: [{ name: web, port: 80 }]
      - matches: [{ path: { value: /bad } }]
        filters: [{ type: CORS, cors: { allowOrigins: ['https://a.*.test/path'] } }]
        backendRefs: [{ name: web, port: 80 }]

- step: backends with filters of their own each need an upstream, and take header filters only
- kind: HTTPRoute
  metadata: { name: shares }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - backendRefs:
          - { name: web, port: 80 }
          - { name: api, port: 80, filters: [{ type: RequestHeaderModifier, requestHeaderModifier: { remove: [x] } }] }
      - matches: [{ path: { value: /bad } }]
        backendRefs: [{ name: web, port: 80, filters: [{ type: URLRewrite, urlRewrite: { hostname: a.test } }] }]
