- options: { given: [class, edge, web], flavors: [traditional, expressions], hide: [status] }

- step: how requests are passed on
- kind: HTTPRoute
  metadata:
    name: app
    annotations:
      konghq.com/strip-path: 'true'
      konghq.com/preserve-host: 'false'
      konghq.com/request-buffering: 'false'
      konghq.com/response-buffering: 'false'
      konghq.com/path-handling: v1
  spec: &spec
    parentRefs: [{ name: edge }]
    hostnames: [a.test]
    rules: [{ matches: [{ path: { value: /app } }], backendRefs: &web [{ name: web, port: 80 }] }]

- step: HTTPS alone for some server names, on one more host
- kind: HTTPRoute
  metadata:
    name: app
    annotations:
      konghq.com/protocols: https
      konghq.com/https-redirect-status-code: '301'
      konghq.com/snis: a.test,b.test
      konghq.com/host-aliases: b.test
  spec: *spec

- step: each method and header value makes a match
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/methods: 'GET,PUT', konghq.com/headers.x-version: one } }
  spec: *spec

- step: a priority puts a short pattern above a long one
  remove: [HTTPRoute/default/app]
- kind: HTTPRoute
  metadata: { name: long }
  spec:
    parentRefs: [{ name: edge }]
    rules: [{ matches: [{ path: { type: RegularExpression, value: '/items/\d+' } }], backendRefs: *web }]
- kind: HTTPRoute
  metadata: { name: short, annotations: { konghq.com/regex-priority: '5', konghq.com/rewrite: /new } }
  spec:
    parentRefs: [{ name: edge }]
    rules: [{ matches: [{ path: { type: RegularExpression, value: /.+ } }], backendRefs: *web }]

- step: a malformed one that keeps requests out closes the route
  remove: [HTTPRoute/default/long, HTTPRoute/default/short]
- kind: HTTPRoute
  metadata: { name: typo, annotations: { konghq.com/protocols: grpcs } }
  spec: *spec
