- options: { given: [class, edge], hide: [status] }

- step: ready endpoints of the named port, once each, in the family of the Service
- kind: Service
  metadata: { name: web }
  spec: { ports: [{ name: http, port: 80 }, { name: metrics, port: 90 }], clusterIPs: [127.0.0.3] }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: EndpointSlice
  metadata: { name: a, labels: { kubernetes.io/service-name: web } }
  addressType: IPv4
  ports: [{ name: metrics, port: 9090 }, { name: http, port: 8080 }]
  endpoints:
    [{ addresses: [127.0.0.12] }, { addresses: [127.0.0.13], conditions: { ready: false } }, { addresses: [not-an-ip] }]
- kind: EndpointSlice
  metadata: { name: b, labels: { kubernetes.io/service-name: web } }
  addressType: IPv4
  ports: [{ name: http, port: 8080 }]
  endpoints: [{ addresses: [127.0.0.12] }, { addresses: [127.0.0.11] }]
- kind: EndpointSlice
  metadata: { name: c, labels: { kubernetes.io/service-name: web } }
  addressType: IPv6
  ports: [{ name: http, port: 8080 }]
  endpoints: [{ addresses: ['::1'] }]

- step: a slice that Kong refuses is left out
  reject: { key: EndpointSlice/default/b, message: refused, parts: [] }

- step: IPv6 serves when it is all there is
  remove: [EndpointSlice/default/a]
