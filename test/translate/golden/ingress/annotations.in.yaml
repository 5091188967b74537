- options: { given: [web], flavors: [traditional, traditional_compatible, expressions], hide: [status] }

- step: how requests are passed on
- kind: Ingress
  metadata:
    name: app
    annotations:
      konghq.com/strip-path: 'True'
      konghq.com/preserve-host: 'false'
      konghq.com/request-buffering: 'false'
      konghq.com/response-buffering: '0'
      konghq.com/path-handling: v1
      konghq.com/regex-priority: '7'
  spec: &spec
    ingressClassName: kong
    rules:
      [{ host: a.test, http: { paths: [{ path: /app, backend: { service: { name: web, port: { number: 80 } } } }] } }]

- step: more hosts
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/host-aliases: 'B.test, *.c.test, d.*' } }
  spec: *spec

- step: methods, headers and server names, which are more criteria than traditional_compatible can rank as a prefix
- kind: Ingress
  metadata:
    name: app
    annotations:
      konghq.com/methods: get, POST
      konghq.com/snis: a.test
      konghq.com/headers.X-Version: one;two,three
      konghq.com/headers.x-user: ~*^a.+;b.c
      konghq.com/headers-separator: ;
  spec: *spec

- step: HTTPS alone, with a redirect
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/protocols: https, konghq.com/https-redirect-status-code: '308' } }
  spec: *spec

- step: the same by the older annotation
- kind: Ingress
  metadata: { name: app, annotations: { ingress.kubernetes.io/force-ssl-redirect: 'true' } }
  spec: *spec

- step: gRPC
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/protocols: 'grpcs,grpc', konghq.com/strip-path: 'true' } }
  spec: *spec
