- options: { given: [class] }

- step: overlapping names on one port
- kind: Secret
  metadata: { name: cert }
  tls: { pair: a }
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: wild, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert }] }, hostname: '*.a.test' }
      - {
          name: exact,
          port: 443,
          protocol: HTTPS,
          tls: { certificateRefs: [{ name: cert }, { name: spare }] },
          hostname: x.a.test,
        }

- step: the older Gateway keeps a name that two have different certificates for
- kind: Secret
  metadata: { name: cert, namespace: team }
  tls: { pair: b }
- kind: Gateway
  metadata: { name: late, namespace: team }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: https, port: 8443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert }] }, hostname: x.a.test }

- step: a copy of the same certificate is no conflict
- kind: Secret
  metadata: { name: cert, namespace: team }
  tls: { pair: a }

- step: deleting the winner promotes the other
  remove: [Gateway/default/edge]
