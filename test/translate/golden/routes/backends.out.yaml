weights, with 0 for none:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.app.0: {host: app-5c65115916fe200a.default.split}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams app-5c65115916fe200a.default.split: {}
    targets 127.0.0.11:8080 on app-5c65115916fe200a.default.split: {weight: 6}
    targets 127.0.0.21:8080 on app-5c65115916fe200a.default.split: {weight: 1}
    targets 127.0.0.22:8080 on app-5c65115916fe200a.default.split: {weight: 1}
an invalid reference keeps its share:
  status:
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | spec.rules[0].backendRefs[1] - Service default/absent does not exist
  warnings:
    HTTPRoute/default/app:
      - invalid HTTPRoute/default/app spec.rules[0].backendRefs[1] | Service default/absent does not exist
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins post-function on httproute.default.app._.0.0: {config: {access: [(lua)]}}
    upstreams app-5c65115916fe200a.default.split: gone
    targets 127.0.0.11:8080 on app-5c65115916fe200a.default.split: gone
    targets 127.0.0.21:8080 on app-5c65115916fe200a.default.split: gone
    targets 127.0.0.22:8080 on app-5c65115916fe200a.default.split: gone
no backends answer 500:
  status:
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/default/app: gone
  kong expressions:
    routes httproute.default.app._.0.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    plugins post-function on httproute.default.app._.0.0: gone
an unknown kind:
  status:
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False InvalidKind | spec.rules[0].backendRefs[0] - a backend must be a Service
  warnings:
    HTTPRoute/default/app:
      - invalid HTTPRoute/default/app spec.rules[0].backendRefs[0] | a backend must be a Service
a port that the Service lacks:
  status:
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | spec.rules[0].backendRefs[0] - Service default/web has no TCP port 81
  warnings:
    HTTPRoute/default/app:
      - invalid HTTPRoute/default/app spec.rules[0].backendRefs[0] | Service default/web has no TCP port 81
an appProtocol that cannot be served:
  status:
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False UnsupportedProtocol | spec.rules[0].backendRefs[0] - Service default/h2c has the appProtocol kubernetes.io/h2c, which Kong cannot speak - install this version's companion plugin on every Kong node
  warnings:
    HTTPRoute/default/app:
      - invalid HTTPRoute/default/app spec.rules[0].backendRefs[0] | Service default/h2c has the appProtocol kubernetes.io/h2c, which Kong cannot speak - install this version's companion plugin on every Kong node
an external name:
  status:
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/default/app: gone
  kong expressions:
    services httproute.default.app.0: {host: outside.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams outside.default.80.svc: {}
    targets outside.test:80 on outside.default.80.svc: {}
    routes httproute.default.app._.0.0: gone
    plugins request-termination on httproute.default.app._.0.0: gone
a Service without endpoints has an empty upstream:
  kong expressions:
    services httproute.default.app.0: {host: idle.default.443.svc, port: 443, protocol: https, retries: 2}
    upstreams idle.default.443.svc: {}
    upstreams outside.default.80.svc: gone
    targets outside.test:80 on outside.default.80.svc: gone
Services of one rule must agree:
  status:
    HTTPRoute/default/mixed on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].backendRefs - the Services must agree on protocol, konghq.com annotations, TLS policy and plugins
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].backendRefs - the Services must agree on protocol, konghq.com annotations, TLS policy and plugins
  holds:
    HTTPRoute/default/mixed: closed for invalid HTTPRoute/default/mixed spec.rules[0].backendRefs (rule 0)
  kong expressions:
    routes httproute.default.mixed.mixed.test.0.0: {expression: lower(http.host) == "mixed.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    plugins request-termination on httproute.default.mixed.mixed.test.0.0: {config: {status_code: 500}}
