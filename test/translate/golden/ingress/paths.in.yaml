- options: { given: [web], flavors: [traditional, expressions], settings: { publishAddresses: [127.0.0.9, edge.test] } }

- step: each path type, with one route for each host and backend
- kind: Ingress
  metadata: { name: shop }
  spec:
    ingressClassName: kong
    rules:
      - host: shop.test
        http:
          paths:
            - { path: /a.b, pathType: Exact, backend: &web { service: { name: web, port: { number: 80 } } } }
            - { path: //cart//, pathType: Prefix, backend: *web }
            - {
                path: /api,
                pathType: ImplementationSpecific,
                backend: &api { service: { name: api, port: { number: 80 } } },
              }
            - { path: '/~/v\d+/items$', pathType: ImplementationSpecific, backend: *api }
      - host: '*.shop.test'
        http: { paths: [{ path: /caf%C3%A9, pathType: Prefix, backend: *web }] }
      - http: { paths: [{ backend: *api }] }
      - host: no-http-section.test

- step: another marker for patterns
  remove: [Ingress/default/shop]
- kind: Ingress
  metadata: { name: marked, annotations: { konghq.com/regex-prefix: /@ } }
  spec:
    ingressClassName: kong
    rules:
      - http: { paths: [{ path: '/@/[a-z]+|/[0-9]+', backend: *web }, { path: /~ada, backend: *web }] }

- step: an invalid path or host is left out alone, and a pattern in a Prefix is pointed out
  remove: [Ingress/default/marked]
- kind: Ingress
  metadata: { name: odd }
  spec:
    ingressClassName: kong
    rules:
      - http:
          paths:
            - { path: /files/*, pathType: Prefix, backend: *web }
            - { path: /a/../b, pathType: Prefix, backend: *web }
            - { path: '/~/(?=a)', backend: *web }
            - { path: '/~/a(', backend: *web }
            - { path: /c, pathType: Glob, backend: *web }
      - { host: lockstep.invalid, http: { paths: [{ backend: *web }] } }
      - { host: '*.invalid', http: { paths: [{ backend: *web }] } }
