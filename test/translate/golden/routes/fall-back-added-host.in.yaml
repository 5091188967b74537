- options: { given: [class, web] }

- step: a guarded route serves on one listener
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: a, port: 80, protocol: HTTP, hostname: a.test }
      - { name: b, port: 80, protocol: HTTP, hostname: b.test }
- { kind: KongPlugin, metadata: { name: office }, plugin: ip-restriction, config: { allow: [127.0.0.1] } }
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: office } }
  spec:
    parentRefs: [{ name: edge, sectionName: a }]
    rules:
      - { matches: [{ path: { value: /one } }], backendRefs: [{ name: web, port: 80 }] }

- step: a broken edit adds a listener, whose host is closed while the first goes on serving
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: office } }
  spec:
    parentRefs: [{ name: edge, sectionName: a }, { name: edge, sectionName: b }]
    rules:
      - matches: [{ path: { value: /one } }]
        filters: [{ type: RequestMirror, requestMirror: { backendRef: { name: web, port: 80 } } }]
        backendRefs: [{ name: web, port: 80 }]
