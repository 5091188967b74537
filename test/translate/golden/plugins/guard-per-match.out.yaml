one of two rules has a guard:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    KongPlugin/default/auth: no objection
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 19124223}
    routes httproute.default.app._.1.0 to httproute.default.app.0: {expression: ((http.path == "/b") || (http.path ^= "/b/")) && net.protocol == "http", priority: 19124223}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins key-auth on httproute.default.app._.0.0: {config: {}}
a broken edit that guards the other too does not fall back:
  status:
    HTTPRoute/default/app on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[2].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node
      - PartiallyInvalid=True UnsupportedValue | Dropped Rule 2 - spec.rules[2].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node
  holds:
    HTTPRoute/default/app: closed for invalid HTTPRoute/default/app spec.rules[2].filters[0].type (rule 2)
  kong expressions:
    routes httproute.default.app._.2.0: {expression: ((http.path == "/c") || (http.path ^= "/c/")) && net.protocol == "http", priority: 19124223}
    plugins key-auth on httproute.default.app._.1.0: {config: {}}
    plugins request-termination on httproute.default.app._.2.0: {config: {status_code: 500}}
