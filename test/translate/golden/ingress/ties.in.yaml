- options: { given: [web], flavors: [traditional, expressions] }

- step: a prefix and a default backend
- kind: Ingress
  metadata: { name: old }
  spec:
    ingressClassName: kong
    defaultBackend: &web { service: { name: web, port: { number: 80 } } }
    rules:
      - host: a.test
        http:
          { paths: [{ path: /, pathType: Prefix, backend: *web }, { path: /shop, pathType: Prefix, backend: *web }] }

- step: the same again from a newer Ingress is not served
- kind: Ingress
  metadata: { name: new }
  spec:
    ingressClassName: kong
    defaultBackend: &api { service: { name: api, port: { number: 80 } } }
    rules: [{ host: a.test, http: { paths: [{ path: /shop/, pathType: Prefix, backend: *api }] } }]

- step: an Exact path wins from its Prefix whatever the age, and a rule from the default backend
  remove: [Ingress/default/new]
- kind: Ingress
  metadata: { name: exact }
  spec:
    ingressClassName: kong
    rules:
      - { host: a.test, http: { paths: [{ path: /shop, pathType: Exact, backend: *api }] } }
      - { http: { paths: [{ path: /, pathType: Prefix, backend: *api }] } }

- step: names that dots make equal stay apart
  remove: [Ingress/default/exact, Ingress/default/old]
- kind: Ingress
  metadata: { name: a }
  spec: { ingressClassName: kong, rules: [{ host: api.test, http: { paths: [{ backend: *web }] } }] }
- kind: Ingress
  metadata: { name: a.web }
  spec: { ingressClassName: kong, rules: [{ host: test, http: { paths: [{ backend: *api }] } }] }
