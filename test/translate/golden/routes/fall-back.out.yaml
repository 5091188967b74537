a route serves:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener a: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    Gateway/default/edge listener b: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app.a.test.0.0 to httproute.default.app.0: {expression: lower(http.host) == "a.test" && ((http.path == "/one") || (http.path ^= "/one/")) && net.protocol == "http", priority: 1982205951}
    routes httproute.default.app.b.test.0.0 to httproute.default.app.0: {expression: lower(http.host) == "b.test" && ((http.path == "/one") || (http.path ^= "/one/")) && net.protocol == "http", priority: 1982205951}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
an edit adds an invalid rule:
  status:
    HTTPRoute/default/app on edge:
      - ResolvedRefs
      - Accepted=True Accepted at generation 1
      - Programmed=False Retained | An earlier version is served instead - spec.rules[1].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node
      - PartiallyInvalid=True UnsupportedValue | Fall Back to generation 1 - spec.rules[1].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node
  holds:
    HTTPRoute/default/app: retained for invalid HTTPRoute/default/app spec.rules[1].filters[0].type (rule 1)
the earlier version follows its endpoints:
  kong expressions:
    targets 127.0.0.12:8080 on web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: gone
it leaves a listener that the route no longer names:
  status:
    Gateway/default/edge listener b: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    HTTPRoute/default/app on edge.a:
      - ResolvedRefs
      - Accepted=True Accepted at generation 1
      - Programmed=False Retained | An earlier version is served instead - spec.rules[1].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node
      - PartiallyInvalid=True UnsupportedValue | Fall Back to generation 1 - spec.rules[1].filters[0].type - Kong cannot mirror requests by itself - install this version's companion plugin on every Kong node
    HTTPRoute/default/app on edge: gone
  kong expressions:
    routes httproute.default.app.b.test.0.0 to httproute.default.app.0: gone
and one that no longer allows it:
  status:
    Gateway/default/edge listener a: Accepted, ResolvedRefs, GRPCRoute, 0 attached
    HTTPRoute/default/app on edge.a:
      - ResolvedRefs
      - Accepted=False NotAllowedByListeners | No listener allows HTTPRoutes of this namespace
      - Programmed=False NotAccepted | The Gateway does not accept the route
    Gateway/default/edge listener b: gone
  holds:
    HTTPRoute/default/app: gone
  kong expressions:
    services httproute.default.app.0: gone
    routes httproute.default.app.a.test.0.0 to httproute.default.app.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.12:8080 on web.default.80.svc: gone
