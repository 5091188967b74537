a route answers only for the names of its own listeners:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener any:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - lockstep.internal/NotIsolated=True SharedAcrossHostnames | The routes of a listener with a wider hostname also answer for the names of a narrower one. Set router_flavor=expressions on Kong
    Gateway/default/edge listener wild:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
      - lockstep.internal/NotIsolated=True SharedAcrossHostnames | The routes of a listener with a wider hostname also answer for the names of a narrower one. Set router_flavor=expressions on Kong
    Gateway/default/edge listener exact:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - lockstep.internal/NotIsolated=True SharedAcrossHostnames | The routes of a listener with a wider hostname also answer for the names of a narrower one. Set router_flavor=expressions on Kong
    HTTPRoute/default/any on edge.any: Accepted, ResolvedRefs
    HTTPRoute/default/shadowed on edge.wild:
      - Accepted, ResolvedRefs
      - Programmed=False NoServingListener | All of its hostnames belong to more specific listeners, to which it is not attached here
    HTTPRoute/default/wild on edge.wild: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.wild.0: {host: web.default.80.svc}
    services httproute.default.any.0: {host: web.default.80.svc}
    routes httproute.default.wild._.a.test.0.0 to httproute.default.wild.0: {expression: lower(http.host) =^ ".a.test" && http.path ^= "/" && net.protocol == "http" && !(lower(http.host) == "x.a.test"), priority: 471961599}
    routes httproute.default.any._.0.0 to httproute.default.any.0: {expression: http.path ^= "/" && net.protocol == "http" && !(lower(http.host) =^ ".a.test") && !(lower(http.host) == "x.a.test"), priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
  kong traditional:
    services httproute.default.wild.0: {host: web.default.80.svc}
    services httproute.default.any.0: {host: web.default.80.svc}
    routes httproute.default.wild.0.0 to httproute.default.wild.0: {hosts: ['*.a.test'], paths: [/]}
    routes httproute.default.any.0.0 to httproute.default.any.0: {paths: [/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
