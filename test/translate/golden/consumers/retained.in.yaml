- options: { given: [class] }

- step: a consumer serves
- kind: Secret
  metadata: { name: one, labels: { konghq.com/credential: key-auth } }
  stringData: { key: one }
- kind: Secret
  metadata: { name: two, labels: { konghq.com/credential: key-auth } }
  stringData: { key: two }
- kind: KongConsumer
  metadata: { name: owner, annotations: { kubernetes.io/ingress.class: kong } }
  username: taken
- kind: KongConsumer
  metadata: { name: alice, annotations: { kubernetes.io/ingress.class: kong } }
  username: alice
  credentials: [one, two]

- step: a broken edit keeps it, with only the credentials still listed
- kind: KongConsumer
  metadata: { name: alice, annotations: { kubernetes.io/ingress.class: kong } }
  username: taken
  credentials: [two]

- step: its earlier name goes to whoever asks for it now
- kind: KongConsumer
  metadata: { name: newcomer, annotations: { kubernetes.io/ingress.class: kong } }
  username: alice
