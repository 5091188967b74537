- options: { given: [class, edge, web] }

- step: one of two rules has a guard
- kind: KongPlugin
  metadata: { name: auth }
  plugin: key-auth
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches: [{ path: { value: /a } }],
          filters:
            [{ type: ExtensionRef, extensionRef: { group: configuration.konghq.com, kind: KongPlugin, name: auth } }],
          backendRefs: [{ name: web, port: 80 }],
        }
      - { matches: [{ path: { value: /b } }], backendRefs: [{ name: web, port: 80 }] }

- step: a broken edit that guards the other too does not fall back
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches: [{ path: { value: /a } }],
          filters:
            [{ type: ExtensionRef, extensionRef: { group: configuration.konghq.com, kind: KongPlugin, name: auth } }],
          backendRefs: [{ name: web, port: 80 }],
        }
      - {
          matches: [{ path: { value: /b } }],
          filters:
            [{ type: ExtensionRef, extensionRef: { group: configuration.konghq.com, kind: KongPlugin, name: auth } }],
          backendRefs: [{ name: web, port: 80 }],
        }
      - {
          matches: [{ path: { value: /c } }],
          filters: [{ type: RequestMirror, requestMirror: { backendRef: { name: api, port: 80 } } }],
          backendRefs: [{ name: web, port: 80 }],
        }
