an invalid rule is closed and an invalid match dropped, while the other rules serve:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/partly on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[1].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node; spec.rules[2].matches[0].path - Kong's regular expressions have no look-around and no backreferences
      - PartiallyInvalid=True UnsupportedValue | Dropped Rule 1, 2 - spec.rules[1].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node; spec.rules[2].matches[0].path - Kong's regular expressions have no look-around and no backreferences
  holds:
    HTTPRoute/default/partly: closed for invalid HTTPRoute/default/partly spec.rules[1].filters[0].type (rule 1); invalid HTTPRoute/default/partly spec.rules[2].matches[0].path (rule 2)
  kong expressions:
    services httproute.default.partly.0: {host: web.default.80.svc}
    routes httproute.default.partly._.0.0 to httproute.default.partly.0: {expression: ((http.path == "/good") || (http.path ^= "/good/")) && net.protocol == "http", priority: 19345407}
    routes httproute.default.partly._.1.0: {expression: ((http.path == "/mirror") || (http.path ^= "/mirror/")) && net.protocol == "http", priority: 19492863}
    routes httproute.default.partly._.2.1: {expression: ((http.path == "/sibling") || (http.path ^= "/sibling/")) && net.protocol == "http", priority: 19566591}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins request-termination on httproute.default.partly._.1.0: {config: {status_code: 500}}
    plugins request-termination on httproute.default.partly._.2.1: {config: {status_code: 500}}
with all rules invalid it is not accepted, and not counted:
  status:
    HTTPRoute/default/wholly on edge:
      - ResolvedRefs
      - Accepted=False IncompatibleFilters | spec.rules[0].filters - RequestRedirect cannot go with URLRewrite or backendRefs
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].filters - RequestRedirect cannot go with URLRewrite or backendRefs
  holds:
    HTTPRoute/default/wholly: closed for invalid HTTPRoute/default/wholly spec.rules[0].filters (rule 0)
  kong expressions:
    routes httproute.default.wholly._.0.0: {expression: ((http.path == "/both") || (http.path ^= "/both/")) && net.protocol == "http", priority: 19345407}
    plugins request-termination on httproute.default.wholly._.0.0: {config: {status_code: 500}}
an unknown enum value:
  status:
    HTTPRoute/default/wholly on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].matches[0].path.type - "Glob" is not supported - use PathPrefix, Exact, RegularExpression
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].matches[0].path.type - "Glob" is not supported - use PathPrefix, Exact, RegularExpression
  holds:
    HTTPRoute/default/wholly: closed for invalid HTTPRoute/default/wholly spec.rules[0].matches[0].path.type (rule 0)
  kong expressions:
    routes httproute.default.wholly._.0.0: gone
    plugins request-termination on httproute.default.wholly._.0.0: gone
