- options: { given: [class] }

- step: the older keeps a name or key, and the newer learns nothing of it
- kind: Secret
  metadata: { name: key, namespace: blue, labels: { konghq.com/credential: key-auth } }
  stringData: { key: same }
- kind: Secret
  metadata: { name: key, namespace: red, labels: { konghq.com/credential: key-auth } }
  stringData: { key: same }
- kind: KongConsumer
  metadata: { name: alice, namespace: blue, annotations: { kubernetes.io/ingress.class: kong } }
  username: alice
  custom_id: '1'
  credentials: [key]
- kind: KongConsumer
  metadata: { name: alice, namespace: red, annotations: { kubernetes.io/ingress.class: kong } }
  username: alice
- kind: KongConsumer
  metadata: { name: bob, namespace: red, annotations: { kubernetes.io/ingress.class: kong } }
  username: bob
  credentials: [key]
- kind: KongConsumer
  metadata: { name: carol, namespace: red, annotations: { kubernetes.io/ingress.class: kong } }
  username: carol
  custom_id: '1'

- step: deleting the winner promotes the others
  remove: [KongConsumer/blue/alice]
