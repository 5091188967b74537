the older of two clashing listeners wins, and the routes of the newer are counted but not served:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    Gateway/team/late:
      - ResolvedRefs
      - Accepted=False ListenersNotValid | Listeners that do not work - http
      - Programmed=False Invalid | No listener works
    Gateway/team/late listener http:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - Accepted=False HostnameConflict | A listener of an older Gateway on the same Kong fleet has the same port and hostname
      - Programmed=False Invalid | A listener of an older Gateway on the same Kong fleet has the same port and hostname
      - Conflicted=True HostnameConflict | A listener of an older Gateway on the same Kong fleet has the same port and hostname
    HTTPRoute/default/first on edge: Accepted, ResolvedRefs
    HTTPRoute/default/second on late:
      - Accepted, ResolvedRefs
      - Programmed=False NoServingListener | None of its listeners is served - see the Gateway's status
  kong expressions:
    services httproute.default.first.0: {host: web.default.80.svc}
    routes httproute.default.first._.0.0 to httproute.default.first.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
deleting the winner promotes the other:
  status:
    Gateway/team/late: Accepted, ResolvedRefs
    Gateway/team/late listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/second on late: Accepted, ResolvedRefs
    Gateway/default/edge: gone
    Gateway/default/edge listener http: gone
    HTTPRoute/default/first on edge: gone
  kong expressions:
    services httproute.default.second.0: {host: web.default.80.svc}
    routes httproute.default.second._.0.0 to httproute.default.second.0: {expression: ((http.path == "/second") || (http.path ^= "/second/")) && net.protocol == "http", priority: 19492863}
    services httproute.default.first.0: gone
    routes httproute.default.first._.0.0 to httproute.default.first.0: gone
overlapping hostnames on two Gateways are not kept apart, and status says so:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener http:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - lockstep.internal/NotIsolated=True SharedAcrossGateways | Another Gateway on the fleet has an overlapping hostname on this port, and the routes of both answer there. Give each its own hostnames
    Gateway/team/late listener http:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - lockstep.internal/NotIsolated=True SharedAcrossGateways | Another Gateway on the fleet has an overlapping hostname on this port, and the routes of both answer there. Give each its own hostnames
    HTTPRoute/default/first on edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.first.0: {host: web.default.80.svc}
    routes httproute.default.first.a.test.0.0 to httproute.default.first.0: {expression: lower(http.host) == "a.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
