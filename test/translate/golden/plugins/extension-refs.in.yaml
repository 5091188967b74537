- options: { given: [class, edge, web] }

- step: an unresolved ExtensionRef closes its own rule
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /good } }], backendRefs: [{ name: web, port: 80 }] }
      - {
          matches: [{ path: { value: /foreign } }],
          filters: [{ type: ExtensionRef, extensionRef: { group: example.com, kind: Filter, name: x } }],
          backendRefs: [{ name: web, port: 80 }],
        }
