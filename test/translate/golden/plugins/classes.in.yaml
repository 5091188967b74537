- options: { given: [class, edge, web] }

- step: a broken observer is left out
- kind: KongPlugin
  metadata: { name: log }
  plugin: http-log
  config: 7
- kind: KongPlugin
  metadata: { name: cors }
  plugin: cors
  config: 7
- kind: KongPlugin
  metadata: { name: auth }
  plugin: homemade
  config: 7
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'log' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /app } }], backendRefs: [{ name: web, port: 80 }] }

- step: an earlier version stands in for a broken harmless plugin
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'cors' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /app } }], backendRefs: [{ name: web, port: 80 }] }

- step: but not for a guard that it lacks
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'auth' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /app } }], backendRefs: [{ name: web, port: 80 }] }

- step: a broken Service closes the routes that name it
- kind: Service
  metadata: { name: api, annotations: { konghq.com/plugins: 'auth' } }
  spec: { ports: [{ port: 80 }] }
- kind: HTTPRoute
  metadata: { name: other }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /other } }], backendRefs: [{ name: api, port: 80 }] }

- step: a broken logger of Kong Enterprise's is left out too
- kind: KongPlugin
  metadata: { name: kafka }
  plugin: kafka-log
  config: 7
- kind: HTTPRoute
  metadata: { name: logged, annotations: { konghq.com/plugins: kafka } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /logged } }], backendRefs: [{ name: web, port: 80 }] }
