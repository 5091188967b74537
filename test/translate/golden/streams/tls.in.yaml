- options: { given: [class, web], flavors: [expressions, traditional_compatible] }

- step: passthrough and termination share a port, and only expressions can rank wildcards
- kind: Secret
  metadata: { name: cert }
  tls: { pair: end }
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: pass, port: 8443, protocol: TLS, hostname: '*.test', tls: { mode: Passthrough } }
      - { name: end, port: 8443, protocol: TLS, hostname: end.test, tls: { certificateRefs: [{ name: cert }] } }
- kind: TLSRoute
  metadata: { name: named }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [a.test, b.test, end.test]
    rules: [{ backendRefs: [{ name: web, port: 80 }] }]
- kind: TLSRoute
  metadata: { name: rest }
  spec:
    parentRefs: [{ name: edge, sectionName: pass }]
    hostnames: ['*.test']
    rules: [{ backendRefs: [{ name: api, port: 80 }] }]

- step: a newer route keeps the names that no older one has
- kind: TLSRoute
  metadata: { name: late }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [b.test, c.test]
    rules: [{ backendRefs: [{ name: api, port: 80 }] }]

- step: HTTPS cannot share the port
- kind: Gateway
  metadata: { name: web }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: https, port: 8443, protocol: HTTPS, hostname: web.test, tls: { certificateRefs: [{ name: cert }] } }
