- options:
    given: [class, web]
    kongListens: [{ port: 9000, ssl: false, stream: tcp }, { port: 9001, ssl: false }]

- step: a guard that runs on streams is attached, and a port that Kong has for HTTP is not accepted
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners: [{ name: db, port: 9000, protocol: TCP }, { name: other, port: 9001, protocol: TCP }]
- kind: KongPlugin
  metadata: { name: guard }
  plugin: ip-restriction
  config: { allow: [127.0.0.1] }
- kind: TCPRoute
  metadata: { name: db, annotations: { konghq.com/plugins: guard } }
  spec: { parentRefs: [{ name: edge, sectionName: db }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: one that Kong would skip closes the route
- kind: KongPlugin
  metadata: { name: guard }
  plugin: key-auth

- step: so does the lack of any valid backend
- kind: TCPRoute
  metadata: { name: db }
  spec: { parentRefs: [{ name: edge, sectionName: db }], rules: [{ backendRefs: [{ name: nobody, port: 80 }] }] }
