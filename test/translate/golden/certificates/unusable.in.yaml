- options: { given: [class] }

- step: only the listeners that use a bad Secret are affected
- kind: Secret
  metadata: { name: good }
  tls: { pair: a }
- kind: Secret
  metadata: { name: mismatched }
  tls: { pair: b, keyOf: a }
- kind: Secret
  metadata: { name: empty }
  stringData: {}
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: good, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: good }] }, hostname: good.test }
      - {
          name: mismatched,
          port: 443,
          protocol: HTTPS,
          tls: { certificateRefs: [{ name: mismatched }] },
          hostname: mismatched.test,
        }
      - { name: empty, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: empty }] }, hostname: empty.test }
      - {
          name: absent,
          port: 443,
          protocol: HTTPS,
          tls: { certificateRefs: [{ name: absent }] },
          hostname: absent.test,
        }
      - {
          name: wrong-kind,
          port: 443,
          protocol: HTTPS,
          tls: { certificateRefs: [{ name: good, kind: ConfigMap }] },
          hostname: kind.test,
        }
      - { name: bare, port: 443, protocol: HTTPS, hostname: bare.test }

- step: fixing a Secret restores its listener
- kind: Secret
  metadata: { name: mismatched }
  tls: { pair: b }

- step: a renewal that goes wrong keeps the earlier pair
- kind: Secret
  metadata: { name: good }
  tls: { pair: c, keyOf: a }

- step: a deleted Secret is not kept
  remove: [Secret/default/good]
