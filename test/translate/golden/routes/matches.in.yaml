- options: { given: [class, edge, web], flavors: [expressions, traditional] }

- step: paths, methods and headers, of whose repeated names the first counts
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches:
            [
              { path: { value: /prefix/ } },
              { path: { type: Exact, value: /a.b } },
              { path: { type: RegularExpression, value: '/v[0-9]+' } },
              { method: POST, headers: [{ name: X-Env, value: a }, { name: x-env, value: b }] },
            ],
          backendRefs: [{ name: web, port: 80 }],
        }

- step: what a flavor cannot express is refused with the remedy
- kind: HTTPRoute
  metadata: { name: query }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /plain } }], backendRefs: [{ name: web, port: 80 }] }
      - { matches: [{ queryParams: [{ name: q, value: x }] }], backendRefs: [{ name: web, port: 80 }] }
