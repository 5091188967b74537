- options: { given: [class, web] }

- step: a route serves
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: public, port: 80, protocol: HTTP, hostname: a.test }
      - { name: inner, port: 80, protocol: HTTP, hostname: b.test }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge, sectionName: public }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: a broken edit that moves it leaves nothing to fall back to
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge, sectionName: inner }]
    rules:
      - { matches: [{ path: { value: /one } }], backendRefs: [{ name: web, port: 80 }] }
      - {
          matches: [{ path: { value: /two } }],
          filters: [{ type: RequestMirror, requestMirror: { backendRef: { name: api, port: 80 } } }],
          backendRefs: [{ name: web, port: 80 }],
        }
