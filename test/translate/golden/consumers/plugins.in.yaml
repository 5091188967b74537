- options: { given: [class, edge, web] }

- step: a plugin that only a consumer names applies to it everywhere
- kind: KongPlugin
  metadata: { name: limit }
  plugin: rate-limiting
  config: { minute: 5 }
- kind: KongPlugin
  metadata: { name: fence }
  plugin: ip-restriction
  config: { allow: [127.0.0.1] }
- kind: Secret
  metadata: { name: key, labels: { konghq.com/credential: key-auth } }
  stringData: { key: k }
- kind: KongConsumer
  metadata: { name: alice, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: 'limit, fence' } }
  username: alice
  credentials: [key]

- step: named by a route too it makes pairs, and a guard or limit also stays on the route
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'limit, fence' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: authentication on a consumer is its own fault, and costs it its credentials
- kind: KongPlugin
  metadata: { name: auth }
  plugin: key-auth
- kind: KongConsumer
  metadata: { name: alice, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: 'limit, auth' } }
  username: alice
  credentials: [key]
