- options: { given: [class, web], flavors: [traditional] }

- step: the narrower of each pair is served, and a wildcard never covers the bare name
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP, hostname: '*.a.test' }
- kind: HTTPRoute
  metadata: { name: mixed }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [x.y.a.test, a.test, b.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: wider }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: ['*.test']
    rules:
      - { matches: [{ path: { value: /wider } }], backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: unset }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /unset } }], backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: apart }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [a.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: a matching listener brings a route in without an edit
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP, hostname: '*.a.test' }
      - { name: bare, port: 80, protocol: HTTP, hostname: a.test }
