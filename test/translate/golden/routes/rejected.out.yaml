a route serves:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    HTTPRoute/default/guarded on edge: Accepted, ResolvedRefs
    KongPlugin/default/auth: no objection
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    services httproute.default.guarded.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 19124223}
    routes httproute.default.app._.0.1 to httproute.default.app.0: {expression: ((http.path == "/b") || (http.path ^= "/b/")) && net.protocol == "http", priority: 19124223}
    routes httproute.default.guarded._.0.0 to httproute.default.guarded.0: {expression: ((http.path == "/guarded") || (http.path ^= "/guarded/")) && net.protocol == "http", priority: 19566591}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins key-auth on httproute.default.guarded._.0.0: {config: {}}
a match that Kong refuses is dropped, and the rest closed:
  status:
    HTTPRoute/default/app on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - refused
  holds:
    HTTPRoute/default/app: closed for rejected HTTPRoute/default/app
  kong expressions:
    routes httproute.default.app._.0.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 19124223}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    routes httproute.default.app._.0.1 to httproute.default.app.0: gone
a route whose plugin Kong refuses keeps its matches, closed:
  status:
    HTTPRoute/default/guarded on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - KongPlugin default/auth - refused
    KongPlugin/default/auth:
      - Programmed=False Invalid | It cannot be used - refused
  holds:
    HTTPRoute/default/guarded: closed for rejected KongPlugin/default/auth
    KongPlugin/default/auth: closed for rejected KongPlugin/default/auth
  kong expressions:
    routes httproute.default.guarded._.0.0: {expression: ((http.path == "/guarded") || (http.path ^= "/guarded/")) && net.protocol == "http", priority: 19566591}
    plugins request-termination on httproute.default.guarded._.0.0: {config: {status_code: 500}}
    services httproute.default.guarded.0: gone
    routes httproute.default.guarded._.0.0 to httproute.default.guarded.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    plugins key-auth on httproute.default.guarded._.0.0: gone
all parts refused leaves nothing:
  kong expressions:
    routes httproute.default.app._.0.0: gone
    plugins request-termination on httproute.default.app._.0.0: gone
