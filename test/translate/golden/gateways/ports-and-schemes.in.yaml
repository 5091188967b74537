- options: { given: [class, web], flavors: [expressions, traditional] }

- step: one listener for each scheme
- kind: Secret
  metadata: { name: cert }
  tls: { pair: a }
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP }
      - { name: https, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert }] } }
- kind: HTTPRoute
  metadata: { name: plain }
  spec:
    parentRefs: [{ name: edge, port: 80 }]
    rules:
      - { matches: [{ path: { value: /plain } }], backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: secure }
  spec:
    parentRefs: [{ name: edge, port: 443 }]
    rules:
      - { matches: [{ path: { value: /secure } }], backendRefs: [{ name: web, port: 80 }] }

- step: two ports of one scheme
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP }
      - { name: admin, port: 8080, protocol: HTTP }
      - { name: https, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert }] } }
