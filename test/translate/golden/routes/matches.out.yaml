paths, methods and headers, of whose repeated names the first counts:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: ((http.path == "/prefix") || (http.path ^= "/prefix/")) && net.protocol == "http", priority: 19492863}
    routes httproute.default.app._.0.1 to httproute.default.app.0: {expression: http.path == "/a.b" && net.protocol == "http", priority: 75526143}
    routes httproute.default.app._.0.2 to httproute.default.app.0: {expression: 'http.path ~ "^(?:/v[0-9]+)" && net.protocol == "http"', priority: 38367231}
    routes httproute.default.app._.0.3 to httproute.default.app.0: {expression: http.path ^= "/" && http.method == "POST" && any(http.headers.x_env) == "a" && net.protocol == "http", priority: 19009535}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
  kong traditional:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app.0.0 to httproute.default.app.0: {paths: ['~/prefix$(?:0-0-0){0}', /prefix/, '~/a\.b$(?:0-0-0){0}']}
    routes httproute.default.app.0.2 to httproute.default.app.0: {paths: ['~/v[0-9]+(?:0-0-1){0}'], regex_priority: 1}
    routes httproute.default.app.0.3 to httproute.default.app.0: {paths: [/], methods: [POST], headers: {x-env: [a]}}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
what a flavor cannot express is refused with the remedy:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
    HTTPRoute/default/query on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | spec.rules[1] - match 0 is dropped - Kong's traditional routers cannot match query parameters; run Kong with router_flavor=expressions
      - PartiallyInvalid=True UnsupportedValue | Dropped Rule 1 - spec.rules[1] - match 0 is dropped - Kong's traditional routers cannot match query parameters; run Kong with router_flavor=expressions
  warnings:
    HTTPRoute/default/query:
      - invalid HTTPRoute/default/query spec.rules[1] (rule 1) | match 0 is dropped - Kong's traditional routers cannot match query parameters; run Kong with router_flavor=expressions
  kong expressions:
    services httproute.default.query.0: {host: web.default.80.svc}
    routes httproute.default.query._.0.0 to httproute.default.query.0: {expression: ((http.path == "/plain") || (http.path ^= "/plain/")) && net.protocol == "http", priority: 19419135}
    routes httproute.default.query._.1.0 to httproute.default.query.0: {expression: http.path ^= "/" && any(http.queries.q) == "x" && net.protocol == "http", priority: 18980863}
  kong traditional:
    services httproute.default.query.0: {host: web.default.80.svc}
    routes httproute.default.query.0.0 to httproute.default.query.0: {paths: ['~/plain$(?:0-0-0){0}', /plain/]}
    routes httproute.default.query.0.0~eb2412e2 to httproute.default.query.0: {paths: ['~/plain$(?:0-1-0){0}', /plain/], methods: [POST], headers: {x-env: [a]}}
