- options: { given: [class] }

- step: every type of credential
- kind: Secret
  metadata: { name: key, labels: { konghq.com/credential: key-auth } }
  stringData: { key: k, ttl: '60' }
- kind: Secret
  metadata: { name: basic, labels: { konghq.com/credential: basic-auth } }
  stringData: { username: u, password: p }
- kind: Secret
  metadata: { name: hmac, labels: { konghq.com/credential: hmac-auth } }
  stringData: { username: u, secret: s }
- kind: Secret
  metadata: { name: jwt, labels: { konghq.com/credential: jwt } }
  stringData: { key: issuer, algorithm: HS256, secret: s }
- kind: Secret
  metadata: { name: oauth, labels: { konghq.com/credential: oauth2 } }
  stringData:
    {
      name: app,
      client_id: i,
      client_secret: s,
      client_type: public,
      redirect_uris: 'http://127.0.0.1/a,http://127.0.0.1/b',
    }
- kind: Secret
  metadata: { name: group, labels: { konghq.com/credential: acl } }
  stringData: { group: staff }
- kind: Secret
  metadata: { name: group-again, labels: { konghq.com/credential: acl } }
  stringData: { group: staff }
- kind: KongConsumer
  metadata: { name: alice, annotations: { kubernetes.io/ingress.class: kong } }
  username: alice
  credentials: [key, basic, hmac, jwt, oauth, group, group-again]

- step: sparse consumers
- kind: KongConsumer
  metadata: { name: numbered, annotations: { kubernetes.io/ingress.class: kong } }
  custom_id: '42'
  credentials: [group]
  consumerGroups: [gold]
- kind: KongConsumer
  metadata: { name: nameless, annotations: { kubernetes.io/ingress.class: kong } }

- step: a broken credential is not kept, and the others stay
  remove: [Secret/default/hmac]
- kind: Secret
  metadata: { name: key, labels: { konghq.com/credential: key-auth } }
  stringData: { key: '' }
- kind: Secret
  metadata: { name: basic }
  stringData: { username: u, password: p }
