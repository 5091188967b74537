what belongs to others yields nothing, however broken: nothing changes
a route with parents under two controllers has an entry for ours alone:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/shared on edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.shared.0: {host: web.default.80.svc}
    routes httproute.default.shared._.0.0 to httproute.default.shared.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
classless objects become ours with the default IngressClass:
  status:
    KongConsumer/default/classless: no objection
  kong expressions:
    consumers classless: {username: classless}
