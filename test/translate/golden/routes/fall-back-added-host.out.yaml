a guarded route serves on one listener:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener a: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    Gateway/default/edge listener b: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    HTTPRoute/default/app on edge.a: Accepted, ResolvedRefs
    KongPlugin/default/office: no objection
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app.a.test.0.0 to httproute.default.app.0: {expression: lower(http.host) == "a.test" && ((http.path == "/one") || (http.path ^= "/one/")) && net.protocol == "http", priority: 1982205951}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins ip-restriction on httproute.default.app.a.test.0.0: {config: {allow: [127.0.0.1]}}
a broken edit adds a listener, whose host is closed while the first goes on serving:
  status:
    Gateway/default/edge listener b: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge.a:
      - ResolvedRefs
      - Accepted=True Accepted at generation 1
      - Programmed=False Retained | An earlier version is served instead - spec.rules[0].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node
    HTTPRoute/default/app on edge.b:
      - ResolvedRefs
      - Accepted=True Accepted at generation 1
      - Programmed=False Retained | An earlier version is served instead - spec.rules[0].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node
  holds:
    HTTPRoute/default/app: retained for invalid HTTPRoute/default/app spec.rules[0].filters[0].type (rule 0)
  kong expressions:
    routes httproute.default.app.b.test.1.0: {expression: lower(http.host) == "b.test" && ((http.path == "/one") || (http.path ^= "/one/")) && net.protocol == "http", priority: 1982205951}
    plugins request-termination on httproute.default.app.b.test.1.0: {config: {status_code: 500}}
