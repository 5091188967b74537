- options: { given: [class, edge, web] }

- step: configFrom and configPatches
- kind: Secret
  metadata: { name: settings }
  stringData: { whole: 'key_names: [token]', word: '"hidden"', number: '7' }
- kind: KongPlugin
  metadata: { name: auth }
  plugin: key-auth
  configFrom: { secretKeyRef: { name: settings, key: whole } }
- kind: KongPlugin
  metadata: { name: custom }
  plugin: custom
  config: { list: [a], keep: true }
  configPatches:
    - { path: /list/-, valueFrom: { secretKeyRef: { name: settings, key: word } } }
    - { path: /new/a~1b, valueFrom: { secretKeyRef: { name: settings, key: number } } }
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'auth, custom' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: a Secret edit that breaks them keeps the earlier values
- kind: Secret
  metadata: { name: settings }
  stringData: { whole: just text }

- step: other mistakes
- kind: KongPlugin
  metadata: { name: both }
  plugin: acl
  config: { allow: [a] }
  configFrom: { secretKeyRef: { name: settings, key: whole } }
- kind: KongPlugin
  metadata: { name: through }
  plugin: jwt
  config: { a: 1 }
  configPatches:
    - { path: /a/b, valueFrom: { secretKeyRef: { name: settings, key: whole } } }
- kind: KongClusterPlugin
  metadata: { name: nowhere, annotations: { kubernetes.io/ingress.class: kong } }
  plugin: bot-detection
  configFrom: { secretKeyRef: { name: settings, key: whole } }
- kind: HTTPRoute
  metadata: { name: new, annotations: { konghq.com/plugins: 'both, through, nowhere' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /new } }], backendRefs: [{ name: web, port: 80 }] }
