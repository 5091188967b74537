- options: { given: [class, edge, web] }

- step: an invalid rule is closed and an invalid match dropped, while the other rules serve
- kind: HTTPRoute
  metadata: { name: partly }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /good } }], backendRefs: [{ name: web, port: 80 }] }
      - {
          matches: [{ path: { value: /mirror } }],
          filters: [{ type: RequestMirror, requestMirror: { backendRef: { name: api, port: 80 } } }],
          backendRefs: [{ name: web, port: 80 }],
        }
      - {
          matches: [{ path: { type: RegularExpression, value: '/(?!a)' } }, { path: { value: /sibling } }],
          backendRefs: [{ name: web, port: 80 }],
        }

- step: with all rules invalid it is not accepted, and not counted
- kind: HTTPRoute
  metadata: { name: wholly }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches: [{ path: { value: /both } }],
          filters: [{ type: RequestRedirect, requestRedirect: {} }, { type: URLRewrite, urlRewrite: {} }],
        }

- step: an unknown enum value
- kind: HTTPRoute
  metadata: { name: wholly }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { type: Glob, value: /a } }], backendRefs: [{ name: web, port: 80 }] }
