an older canary yields to its main Ingress:
  status:
    Ingress/default/canary: no objection
    Ingress/default/main: no objection
  warnings:
    Ingress/default/canary:
      - invalid Ingress/default/canary metadata.annotations[nginx.ingress.kubernetes.io/canary] | has no effect, as it is ingress-nginx's - this Ingress yields every path that another has; put both Services in one HTTPRoute
      - invalid Ingress/default/canary metadata.annotations[nginx.ingress.kubernetes.io/canary-weight] | has no effect, as it is ingress-nginx's - in an HTTPRoute, give the canary's backendRef the weight 10 of 100
      - conflict Ingress/default/canary spec.rules[0].http.paths[0] (rule 0) | is not served, as Ingress default/main has the same host and path
  kong traditional:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.main.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/]}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
  kong expressions:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.main.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && http.path ^= "/", priority: 1981911038}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
each annotation is told what takes its place, and an unknown one is not quoted:
  warnings:
    Ingress/default/main:
      - invalid Ingress/default/main metadata.annotations[nginx.ingress.kubernetes.io/cors-allow-origin] | has no effect, as it is ingress-nginx's - attach a cors KongPlugin with config {"origins":["https://a.test","https://b.test"]}
      - invalid Ingress/default/main metadata.annotations[nginx.ingress.kubernetes.io/proxy-body-size] | has no effect, as it is ingress-nginx's - attach a request-size-limiting KongPlugin with config {"allowed_payload_size":1024,"size_unit":"megabytes"}
      - invalid Ingress/default/main metadata.annotations[nginx.ingress.kubernetes.io/proxy-read-timeout] | has no effect, as it is ingress-nginx's - set konghq.com/read-timeout - "120000" on the Service
      - invalid Ingress/default/main metadata.annotations[nginx.ingress.kubernetes.io/proxy-ssl-secret] | has no effect, as it is ingress-nginx's
      - invalid Ingress/default/main metadata.annotations[nginx.ingress.kubernetes.io/rewrite-target] | has no effect, as it is ingress-nginx's - set konghq.com/rewrite - "/$2", and turn on the feature gate RewriteURIs
      - invalid Ingress/default/main metadata.annotations[nginx.ingress.kubernetes.io/ssl-redirect] | has no effect, as it is ingress-nginx's - remove it
      - invalid Ingress/default/main metadata.annotations[nginx.ingress.kubernetes.io/upstream-hash-by] | has no effect, as it is ingress-nginx's - give the Service a KongUpstreamPolicy with spec {"algorithm":"consistent-hashing","hashOn":{"header":"x_user"}}
