- options: { given: [class] }

- step: unsupported protocols, values and kinds
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP }
      - { name: sctp, port: 80, protocol: SCTP }
      - { name: pass, port: 443, protocol: HTTPS, tls: { mode: Passthrough } }
      - {
          name: kinds,
          port: 80,
          protocol: HTTP,
          hostname: a.test,
          allowedRoutes: { kinds: [{ kind: HTTPRoute }, { kind: TCPRoute }] },
        }
      - { name: marker, port: 80, protocol: HTTP, hostname: lockstep.invalid }

- step: no usable listener
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: quic, port: 443, protocol: QUIC }

- step: inside a Gateway all clashing listeners lose
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: a, port: 80, protocol: HTTP, hostname: a.test }
      - { name: a-again, port: 80, protocol: HTTP, hostname: a.test }
      - { name: b, port: 80, protocol: HTTP, hostname: b.test }
      - { name: plain, port: 8443, protocol: HTTP }
      - { name: secure, port: 8443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert }] } }
