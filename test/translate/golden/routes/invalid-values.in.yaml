- options: { given: [class, edge, web], hide: [holds, kong expressions] }

- step: each is named with its field
- kind: HTTPRoute
  metadata: { name: path }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /a//b } }], backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: backreference }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ headers: [{ type: RegularExpression, name: h, value: '(a)\1' }] }] }
- kind: HTTPRoute
  metadata: { name: escaped-is-fine }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { type: RegularExpression, value: '/\(?=[(?!]\\1' } }] }
- kind: HTTPRoute
  metadata: { name: method }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ method: get }] }
- kind: HTTPRoute
  metadata: { name: header }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { filters: [{ type: RequestHeaderModifier, requestHeaderModifier: { set: [{ name: h, value: "a\r\nb" }] } }] }
- kind: HTTPRoute
  metadata: { name: status }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { filters: [{ type: RequestRedirect, requestRedirect: { statusCode: 200 } }] }
- kind: HTTPRoute
  metadata: { name: prefix }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches: [{ path: { type: Exact, value: /a } }],
          filters:
            [
              {
                type: RequestRedirect,
                requestRedirect: { path: { type: ReplacePrefixMatch, replacePrefixMatch: /b } },
              },
            ],
        }
- kind: HTTPRoute
  metadata: { name: timeouts }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { timeouts: { request: 1s, backendRequest: 2s } }
- kind: HTTPRoute
  metadata: { name: repeated }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { filters: [{ type: URLRewrite, urlRewrite: {} }, { type: URLRewrite, urlRewrite: {} }] }
- kind: HTTPRoute
  metadata: { name: backend-filter }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80, filters: [{ type: RequestHeaderModifier }] }] }
- kind: HTTPRoute
  metadata: { name: unreadable }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: eighty }] }
- kind: HTTPRoute
  metadata: { name: tag, annotations: { konghq.com/tags: a/b } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
