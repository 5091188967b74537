- options: { given: [class, web] }

- step: the older of two clashing listeners wins, and the routes of the newer are counted but not served
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP }
- kind: Gateway
  metadata: { name: late, namespace: team }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP, allowedRoutes: { namespaces: { from: All } } }
- kind: HTTPRoute
  metadata: { name: first }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: second }
  spec:
    parentRefs: [{ name: late, namespace: team }]
    rules:
      - { matches: [{ path: { value: /second } }], backendRefs: [{ name: web, port: 80 }] }

- step: deleting the winner promotes the other
  remove: [Gateway/default/edge]

- step: overlapping hostnames on two Gateways are not kept apart, and status says so
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP, hostname: a.test }
