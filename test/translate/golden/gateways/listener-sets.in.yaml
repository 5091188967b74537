- options: { given: [class, web] }

- step: a Gateway admits none by default
- kind: Gateway
  metadata: { name: edge }
  spec: { gatewayClassName: kong, listeners: [{ name: wild, port: 80, protocol: HTTP, hostname: '*.test' }] }
- kind: ListenerSet
  metadata: { name: shop }
  spec: { parentRef: { name: edge }, listeners: [{ name: shop, port: 80, protocol: HTTP, hostname: shop.test }] }
- kind: HTTPRoute
  metadata: { name: wide }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }
- kind: HTTPRoute
  metadata: { name: shop }
  spec: { parentRefs: [{ kind: ListenerSet, name: shop }], rules: [{ backendRefs: [{ name: api, port: 80 }] }] }

- step: once admitted, its listener takes its name from the Gateway's wider one
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    allowedListeners: { namespaces: { from: All } }
    listeners: [{ name: wild, port: 80, protocol: HTTP, hostname: '*.test' }]

- step: the Gateway wins a clash, then the older set, and a grant to Gateways is not one to sets
- kind: ReferenceGrant
  metadata: { name: certificates }
  spec: { from: [{ group: gateway.networking.k8s.io, kind: Gateway, namespace: team }], to: [{ kind: Secret }] }
- kind: ListenerSet
  metadata: { name: late, namespace: team }
  spec:
    parentRef: { name: edge, namespace: default }
    listeners:
      - { name: wild, port: 80, protocol: HTTP, hostname: '*.test' }
      - { name: shop, port: 80, protocol: HTTP, hostname: shop.test }
      - { name: tcp, port: 80, protocol: TCP }
      - { name: https, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert, namespace: default }] } }

- step: the Gateway's demand for client certificates covers its sets
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    allowedListeners: { namespaces: { from: All } }
    tls: { frontend: { default: { validation: { caCertificateRefs: [{ kind: ConfigMap, name: ca }] } } } }
    listeners: [{ name: wild, port: 80, protocol: HTTP, hostname: '*.test' }]

- step: an unreadable edit leaves the earlier version serving
  remove: [ListenerSet/team/late]
- kind: ListenerSet
  metadata: { name: shop }
  spec: { parentRef: 7, listeners: 7 }

- step: admission that is taken back ends at once, even by an edit that is itself refused
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    infrastructure: { parametersRef: { kind: ConfigMap, name: odd } }
    listeners: [{ name: wild, port: 80, protocol: HTTP, hostname: '*.test' }]
