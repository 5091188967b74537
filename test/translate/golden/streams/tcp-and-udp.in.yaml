- options:
    given: [class, web]
    flavors: [expressions, traditional]
    settings: { publishService: default/proxy, publishServiceUdp: default/proxy-udp }

- step: routes match Kong's own port, and a UDP backend has an upstream of its own
- kind: Service
  metadata: { name: proxy }
  spec: { clusterIP: 127.0.0.2, ports: [{ port: 5432, targetPort: 9000 }, { port: 53, targetPort: 9053 }] }
- kind: Service
  metadata: { name: proxy-udp }
  spec: { clusterIP: 127.0.0.3, ports: [{ port: 53, targetPort: 9054, protocol: UDP }] }
- kind: Service
  metadata: { name: dns }
  spec: { ports: [{ name: tcp, port: 53 }, { name: udp, port: 53, protocol: UDP }] }
- kind: EndpointSlice
  metadata: { name: dns-1, labels: { kubernetes.io/service-name: dns } }
  addressType: IPv4
  ports: [{ name: tcp, port: 1053 }, { name: udp, port: 2053, protocol: UDP }]
  endpoints: [{ addresses: [127.0.0.31] }]
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: db, port: 5432, protocol: TCP }
      - { name: dns-tcp, port: 53, protocol: TCP }
      - { name: dns-udp, port: 53, protocol: UDP }
      - { name: unpublished, port: 5432, protocol: UDP }
- kind: TCPRoute
  metadata: { name: db }
  spec:
    parentRefs: [{ name: edge, sectionName: db }]
    rules: [{ backendRefs: [{ name: web, port: 80, weight: 3 }, { name: api, port: 80 }] }]
- kind: TCPRoute
  metadata: { name: dns }
  spec: { parentRefs: [{ name: edge, port: 53 }], rules: [{ backendRefs: [{ name: dns, port: 53 }] }] }
- kind: UDPRoute
  metadata: { name: dns }
  spec: { parentRefs: [{ name: edge, port: 53 }], rules: [{ backendRefs: [{ name: dns, port: 53 }] }] }

- step: a newer route on a port is accepted and gets nothing, and a route of the wrong kind is not accepted
- kind: TCPRoute
  metadata: { name: a-newer }
  spec: { parentRefs: [{ name: edge, sectionName: db }], rules: [{ backendRefs: [{ name: api, port: 80 }] }] }
- kind: UDPRoute
  metadata: { name: lost }
  spec: { parentRefs: [{ name: edge, sectionName: db }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: it takes over when the older goes
  remove: [TCPRoute/default/db]

- step: a second rule is invalid, so the earlier version serves
- kind: TCPRoute
  metadata: { name: a-newer }
  spec:
    parentRefs: [{ name: edge, sectionName: db }]
    rules: [{ backendRefs: [{ name: web, port: 80 }] }, { backendRefs: [{ name: api, port: 80 }] }]

- step: TCP and UDP cannot lead to one port of Kong's
- kind: Service
  metadata: { name: proxy-udp }
  spec: { clusterIP: 127.0.0.3, ports: [{ port: 53, targetPort: 9053, protocol: UDP }] }
