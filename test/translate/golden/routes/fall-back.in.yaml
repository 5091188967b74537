- options: { given: [class, web] }

- step: a route serves
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: a, port: 80, protocol: HTTP, hostname: a.test }
      - { name: b, port: 80, protocol: HTTP, hostname: b.test }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /one } }], backendRefs: [{ name: web, port: 80 }] }

- step: an edit adds an invalid rule
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /moved } }], backendRefs: [{ name: web, port: 80 }] }
      - {
          matches: [{ path: { value: /two } }],
          filters: [{ type: RequestMirror, requestMirror: { backendRef: { name: api, port: 80 } } }],
          backendRefs: [{ name: web, port: 80 }],
        }

- step: the earlier version follows its endpoints
- kind: EndpointSlice
  metadata: { name: web-1, labels: { kubernetes.io/service-name: web } }
  addressType: IPv4
  ports: [{ port: 8080 }]
  endpoints: [{ addresses: [127.0.0.12] }]

- step: it leaves a listener that the route no longer names
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge, sectionName: a }]
    rules:
      - { matches: [{ path: { value: /moved } }], backendRefs: [{ name: web, port: 80 }] }
      - {
          matches: [{ path: { value: /two } }],
          filters: [{ type: RequestMirror, requestMirror: { backendRef: { name: api, port: 80 } } }],
          backendRefs: [{ name: web, port: 80 }],
        }

- step: and one that no longer allows it
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: a, port: 80, protocol: HTTP, hostname: a.test, allowedRoutes: { kinds: [{ kind: GRPCRoute }] } }
