- options: { given: [class, web], flavors: [expressions, traditional] }

- step: a route answers only for the names of its own listeners
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: any, port: 80, protocol: HTTP }
      - { name: wild, port: 80, protocol: HTTP, hostname: '*.a.test' }
      - { name: exact, port: 80, protocol: HTTP, hostname: x.a.test }
- kind: HTTPRoute
  metadata: { name: any }
  spec:
    parentRefs: [{ name: edge, sectionName: any }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: wild }
  spec:
    parentRefs: [{ name: edge, sectionName: wild }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: shadowed }
  spec:
    parentRefs: [{ name: edge, sectionName: wild }]
    hostnames: [x.a.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
