- options: { given: [class, web] }

- step: an HTTPS listener serves
- kind: Secret
  metadata: { name: cert }
  tls: { pair: a }
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: https, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert }] } }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: once it asks for client certificates it is not served at all
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    tls:
      {
        frontend:
          {
            default:
              {
                validation:
                  { mode: AllowInsecureFallback, caCertificateRefs: [{ group: '', kind: ConfigMap, name: ca }] },
              },
          },
      }
    listeners:
      - { name: https, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert }] } }
