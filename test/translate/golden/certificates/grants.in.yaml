- options: { given: [class] }

- step: without a grant
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: https, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: cert, namespace: vault }] } }

- step: the answer does not depend on whether the Secret exists
- kind: Secret
  metadata: { name: cert, namespace: vault }
  tls: { pair: a }

- step: a grant for another name does not help
- kind: ReferenceGrant
  metadata: { name: g, namespace: vault }
  spec:
    from: [{ group: gateway.networking.k8s.io, kind: Gateway, namespace: default }]
    to: [{ group: '', kind: Secret, name: other }]

- step: a grant for this name does
- kind: ReferenceGrant
  metadata: { name: g, namespace: vault }
  spec:
    from: [{ group: gateway.networking.k8s.io, kind: Gateway, namespace: default }]
    to: [{ group: '', kind: Secret, name: cert }]

- step: revoking it takes the certificate away
  remove: [ReferenceGrant/vault/g]
