- options: { given: [class, edge, web], hide: [status] }

- step: each consumer gets the limit that it names, and the other callers the first listed
- { kind: KongPlugin, metadata: { name: silver }, plugin: rate-limiting, config: { minute: 20 } }
- { kind: KongPlugin, metadata: { name: bronze }, plugin: rate-limiting, config: { minute: 10 } }
- kind: KongConsumer
  metadata: { name: alice, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: silver } }
  username: alice
- kind: KongConsumer
  metadata: { name: bob, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: bronze } }
  username: bob
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'bronze, silver' } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: one that no consumer names is for the other callers, wherever it is listed and however new
- { kind: KongPlugin, metadata: { name: free }, plugin: rate-limiting, config: { minute: 1 } }
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'bronze, silver, free' } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: a consumer that is left out does not hand its limit to the others
  remove: [KongConsumer/default/alice]
- kind: KongConsumer
  metadata: { name: nameless, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: silver } }

- step: a rule's filter joins the route's
  remove: [KongConsumer/default/nameless]
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: bronze } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - filters:
          [{ type: ExtensionRef, extensionRef: { group: configuration.konghq.com, kind: KongPlugin, name: free } }]
        backendRefs: [{ name: web, port: 80 }]

- step: two guards of a type serve on a Service, and a consumer may name one for each place
  remove: [HTTPRoute/default/app, KongConsumer/default/bob]
- { kind: KongPlugin, metadata: { name: partner }, plugin: ip-restriction, config: { allow: [127.0.0.2] } }
- { kind: KongPlugin, metadata: { name: office }, plugin: ip-restriction, config: { allow: [127.0.0.1] } }
- { kind: KongPlugin, metadata: { name: lab }, plugin: ip-restriction, config: { allow: [127.0.0.3] } }
- kind: KongConsumer
  metadata: { name: carol, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: 'partner, lab' } }
  username: carol
- kind: Service
  metadata: { name: api, annotations: { konghq.com/plugins: 'partner, office' } }
  spec: { ports: [{ port: 80 }] }
- kind: Ingress
  metadata: { name: api }
  spec: { ingressClassName: kong, defaultBackend: { service: { name: api, port: { number: 80 } } } }
- kind: GRPCRoute
  metadata: { name: calls, annotations: { konghq.com/plugins: 'lab, office' } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: but not two for one place
- kind: GRPCRoute
  metadata: { name: calls, annotations: { konghq.com/plugins: 'lab, office, partner' } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: a guard that is left for nobody closes
  remove: [KongConsumer/default/carol, GRPCRoute/default/calls]
