- options: { given: [class, edge, web], settings: { onMissingPlugin: ignore } }

- step: a missing plugin in an annotation is only a warning
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'auth' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /app } }], backendRefs: [{ name: web, port: 80 }] }

- step: an ExtensionRef is never skipped
- kind: HTTPRoute
  metadata: { name: filtered }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches: [{ path: { value: /filtered } }],
          filters:
            [{ type: ExtensionRef, extensionRef: { group: configuration.konghq.com, kind: KongPlugin, name: auth } }],
          backendRefs: [{ name: web, port: 80 }],
        }

- step: so it is closed after the settle time
  waitSeconds: 31
