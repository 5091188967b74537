- options: { given: [class, edge, web] }

- step: header modifiers
- kind: HTTPRoute
  metadata: { name: headers }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches: [{ path: { value: /headers } }],
          filters:
            [
              {
                type: RequestHeaderModifier,
                requestHeaderModifier: { set: [{ name: a, value: '1' }], add: [{ name: b, value: '2' }], remove: [c] },
              },
              { type: ResponseHeaderModifier, responseHeaderModifier: { remove: [d] } },
            ],
          backendRefs: [{ name: web, port: 80 }],
        }

- step: rewrites
- kind: HTTPRoute
  metadata: { name: rewrite }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches: [{ path: { value: /old } }],
          filters:
            [
              {
                type: URLRewrite,
                urlRewrite: { hostname: inner.test, path: { type: ReplacePrefixMatch, replacePrefixMatch: /new } },
              },
            ],
          backendRefs: [{ name: web, port: 80 }],
        }

- step: a redirect has the port of the filter, else of its scheme, else of the listener
- kind: HTTPRoute
  metadata: { name: redirect }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches: [{ path: { value: /a } }],
          filters: [{ type: RequestRedirect, requestRedirect: { hostname: b.test, port: 8080 } }],
        }
      - {
          matches: [{ path: { value: /b } }],
          filters: [{ type: RequestRedirect, requestRedirect: { hostname: b.test, scheme: https, statusCode: 301 } }],
        }
      - {
          matches: [{ path: { value: /c } }],
          filters: [{ type: RequestRedirect, requestRedirect: { hostname: b.test } }],
        }

- step: the stricter timeout counts, and 0s is none
- kind: HTTPRoute
  metadata: { name: timeouts }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches: [{ path: { value: /slow } }],
          timeouts: { request: 1m, backendRequest: 1s500ms },
          backendRefs: [{ name: web, port: 80 }],
        }
      - { matches: [{ path: { value: /endless } }], timeouts: { request: 0s }, backendRefs: [{ name: web, port: 80 }] }
