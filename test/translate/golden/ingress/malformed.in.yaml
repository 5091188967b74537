- options: { given: [web], flavors: [traditional] }

- step: where the default keeps nobody out, it holds and the owner is told
- kind: Ingress
  metadata:
    name: app
    annotations:
      konghq.com/strip-path: 'yes'
      konghq.com/preserve-host: 'no'
      konghq.com/request-buffering: 'off'
      konghq.com/response-buffering: 'off'
      konghq.com/path-handling: v2
      konghq.com/regex-priority: high
      konghq.com/https-redirect-status-code: '303'
      konghq.com/host-aliases: b.test, not a host
      konghq.com/protocols: https,grpcs
      konghq.com/strippath: 'true'
      konghq.com/retries: '3'
      konghq.com/override: legacy
  spec: &spec
    ingressClassName: kong
    rules: [{ host: a.test, http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }]

- step: one that keeps requests out leaves the earlier version serving
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/protocols: htps } }
  spec: *spec

- step: with no earlier version, what is valid of it is closed
  remove: [Ingress/default/app]
- kind: Ingress
  metadata: { name: methods, annotations: { konghq.com/methods: 'GET,P OST' } }
  spec: *spec

- step: and with nothing valid, no request matches
  remove: [Ingress/default/methods]
- kind: Ingress
  metadata:
    name: unmatched
    annotations: { konghq.com/snis: '*.a.test', konghq.com/headers.host: a.test, konghq.com/headers.x: '~*(' }
  spec: *spec

- step: a rewrite needs its gate
  remove: [Ingress/default/unmatched]
- kind: Ingress
  metadata: { name: rewritten, annotations: { konghq.com/rewrite: /new } }
  spec: *spec
