a route serves:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener public: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    Gateway/default/edge listener inner: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    HTTPRoute/default/app on edge.public: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app.a.test.0.0 to httproute.default.app.0: {expression: lower(http.host) == "a.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
a broken edit that moves it leaves nothing to fall back to:
  status:
    Gateway/default/edge listener public: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    Gateway/default/edge listener inner: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge.inner:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - spec.rules[1].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node
    HTTPRoute/default/app on edge.public: gone
  holds:
    HTTPRoute/default/app: retained for invalid HTTPRoute/default/app spec.rules[1].filters[0].type (rule 1)
  kong expressions:
    routes httproute.default.app.b.test.0.0: {expression: lower(http.host) == "b.test" && ((http.path == "/one") || (http.path ^= "/one/")) && net.protocol == "http", priority: 1982205951}
    routes httproute.default.app.b.test.1.0: {expression: lower(http.host) == "b.test" && ((http.path == "/two") || (http.path ^= "/two/")) && net.protocol == "http", priority: 1982205951}
    plugins request-termination on httproute.default.app.b.test.0.0: {config: {status_code: 500}}
    plugins request-termination on httproute.default.app.b.test.1.0: {config: {status_code: 500}}
    services httproute.default.app.0: gone
    routes httproute.default.app.a.test.0.0 to httproute.default.app.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
