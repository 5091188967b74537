- options: { given: [class, edge, web] }

- step: a misspelt annotation that names no guard is only reported
- { kind: KongPlugin, metadata: { name: auth }, plugin: key-auth }
- { kind: KongPlugin, metadata: { name: fence }, plugin: ip-restriction, config: { allow: [127.0.0.1] } }
- { kind: KongPlugin, metadata: { name: cors }, plugin: cors }
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugin: cors } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: one that names a guard closes, and the open version does not stand in
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugin: 'cors, auth' } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: it serves once the guard is named rightly too
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugin: auth, konghq.com/plugins: auth } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: a version with the guard stands in for one that has it as a label
- kind: HTTPRoute
  metadata: { name: app, labels: { konghq.com/plugins: auth } }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: a Service and a consumer close too, also for a plugin that has yet to arrive
- kind: Service
  metadata: { name: api, annotations: { konghq.io/plugins: later } }
  spec: { ports: [{ port: 80 }] }
- kind: Ingress
  metadata: { name: api }
  spec: { ingressClassName: kong, defaultBackend: { service: { name: api, port: { number: 80 } } } }
- kind: KongConsumer
  metadata: { name: alice, annotations: { kubernetes.io/ingress.class: kong, konghq.com/Plguins: fence } }
  username: alice
