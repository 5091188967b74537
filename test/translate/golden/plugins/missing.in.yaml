- options: { given: [class, edge, web] }

- step: a new route waits for its plugin
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'auth' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /app } }], backendRefs: [{ name: web, port: 80 }] }

- step: then it is closed
  waitSeconds: 31

- step: a plugin of another class does not count
- kind: KongClusterPlugin
  metadata: { name: auth, annotations: { kubernetes.io/ingress.class: other } }
  plugin: key-auth

- step: the plugin arrives
- kind: KongPlugin
  metadata: { name: auth }
  plugin: key-auth

- step: a deleted plugin lingers
  remove: [KongPlugin/default/auth]

- step: until the settle time is over
  waitSeconds: 31
