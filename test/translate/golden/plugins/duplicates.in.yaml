- options: { given: [class, edge, web] }

- step: of two harmless plugins the older is used
- kind: KongPlugin
  metadata: { name: old }
  plugin: rate-limiting
  config: { minute: 1 }
  instance_name: same
- kind: KongPlugin
  metadata: { name: new }
  plugin: rate-limiting
  config: { minute: 2 }
- kind: KongPlugin
  metadata: { name: cors }
  plugin: cors
  instance_name: same
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'new, old, cors' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /app } }], backendRefs: [{ name: web, port: 80 }] }

- step: two guards close the route
- kind: KongPlugin
  metadata: { name: office }
  plugin: ip-restriction
  config: { allow: [127.0.0.1] }
- kind: KongPlugin
  metadata: { name: home }
  plugin: ip-restriction
  config: { allow: [127.0.0.2] }
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'office, home' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /app } }], backendRefs: [{ name: web, port: 80 }] }
