- step: a labelled CA is sent though nothing names it
- kind: Secret
  metadata: { name: root, labels: &labels { konghq.com/ca-cert: 'true' } }
  authority: { pair: expiring-root, id: &id 11111111-1111-4111-8111-111111111111, notAfter: '2090-01-01T00:00:00Z' }
- { kind: Secret, metadata: { name: unlabelled }, authority: { pair: root, id: 22222222-2222-4222-8222-222222222222 } }

- step: a copy shares its id, and another CA cannot
- {
    kind: ConfigMap,
    metadata: { name: copy, namespace: far, labels: *labels },
    authority: { pair: expiring-root, id: *id },
  }
- { kind: Secret, metadata: { name: rival, namespace: far, labels: *labels }, authority: { pair: root, id: *id } }

- step: what Kong would refuse is never sent
- { kind: Secret, metadata: { name: no-id, labels: *labels }, authority: { pair: root, id: seven } }
- { kind: Secret, metadata: { name: garbage, labels: *labels }, stringData: { id: *id, cert: garbage } }
- { kind: ConfigMap, metadata: { name: empty, labels: *labels } }
- kind: Secret
  metadata: { name: leaf, labels: *labels }
  authority: { pair: leaf, id: 33333333-3333-4333-8333-333333333333, isCa: false }

- step: nor is a CA once it has expired
  remove: [Secret/far/rival]
  waitSeconds: 2020000000
