- options: { given: [class] }

- step: a certificate serves
- kind: Secret
  metadata: { name: cert }
  tls: { pair: short-lived, notAfter: '2026-01-01T01:00:00Z' }
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: https, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert }] } }

- step: it stays once it has expired, with a warning
  waitSeconds: 3601
