- options: { given: [class, edge, web], hide: [status] }

- step: of KongClusterPlugins of a type, the first listed is for all callers
- kind: KongClusterPlugin
  metadata: { name: gold, annotations: { kubernetes.io/ingress.class: kong } }
  plugin: rate-limiting
  config: { minute: 100 }
- kind: KongClusterPlugin
  metadata: { name: free, annotations: { kubernetes.io/ingress.class: kong } }
  plugin: rate-limiting
  config: { minute: 1 }
- kind: KongClusterPlugin
  metadata: { name: cors, annotations: { kubernetes.io/ingress.class: kong } }
  plugin: cors
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'free, gold, cors' } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: an invalid consumer of another namespace takes nothing from them
- kind: KongConsumer
  metadata:
    name: nameless
    namespace: blog
    annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: 'free, cors' }

- step: nor does a valid one
- kind: KongConsumer
  metadata:
    { name: reader, namespace: blog, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: free } }
  username: reader

- step: though it gets the one that it names
- kind: KongConsumer
  metadata:
    { name: reader, namespace: blog, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: gold } }
  username: reader

- step: a transformer that a consumer names is for that consumer alone
- kind: KongPlugin
  metadata: { name: mark }
  plugin: request-transformer
  config: { add: { headers: ['tier:gold'] } }
- kind: KongConsumer
  metadata: { name: alice, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: mark } }
  username: alice
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'free, gold, cors, mark' } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }
