- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP, allowedRoutes: { namespaces: { from: All } } }
