- options: { given: [class, web] }

- step: parameters
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    infrastructure: { parametersRef: { group: '', kind: ConfigMap, name: x } }
    listeners:
      - { name: http, port: 80, protocol: HTTP }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: an address of an unknown type
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    addresses: [{ type: example.com/named, value: x }]
    listeners:
      - { name: http, port: 80, protocol: HTTP }

- step: an address that the fleet lacks
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    addresses: [{ value: 127.0.0.9 }]
    listeners:
      - { name: http, port: 80, protocol: HTTP }

- step: an empty address
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    addresses: [{ type: IPAddress }]
    listeners:
      - { name: http, port: 80, protocol: HTTP }

- step: a client certificate for backends
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    tls: { backend: { clientCertificateRef: { name: client } } }
    listeners:
      - { name: http, port: 80, protocol: HTTP }

- step: the same from another namespace
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    tls: { backend: { clientCertificateRef: { name: client, namespace: vault } } }
    listeners:
      - { name: http, port: 80, protocol: HTTP }

- step: a broken edit keeps the earlier version
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    infrastructure: { parametersRef: { group: '', kind: ConfigMap, name: x } }
    listeners:
      - { name: http, port: 8080, protocol: HTTP }
