one listener for each scheme:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener http:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - lockstep.internal/NotIsolated=True SharedAcrossSchemes | Routes for HTTP also answer HTTPS, and routes for HTTPS answer HTTP with 426. Set router_flavor=expressions on Kong
    Gateway/default/edge listener https:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - lockstep.internal/NotIsolated=True SharedAcrossSchemes | Routes for HTTP also answer HTTPS, and routes for HTTPS answer HTTP with 426. Set router_flavor=expressions on Kong
    HTTPRoute/default/plain on edge.80: Accepted, ResolvedRefs
    HTTPRoute/default/secure on edge.443: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.plain.0: {host: web.default.80.svc}
    services httproute.default.secure.0: {host: web.default.80.svc}
    routes httproute.default.plain._.0.0 to httproute.default.plain.0: {expression: ((http.path == "/plain") || (http.path ^= "/plain/")) && net.protocol == "http", priority: 19419135}
    routes httproute.default.secure._.0.0 to httproute.default.secure.0: {expression: ((http.path == "/secure") || (http.path ^= "/secure/")) && net.protocol == "https", priority: 19492863}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    certificates cert: {cert: (pem), key: (pem)}
    snis * on cert: {}
  kong traditional:
    services httproute.default.plain.0: {host: web.default.80.svc}
    services httproute.default.secure.0: {host: web.default.80.svc}
    routes httproute.default.plain.0.0 to httproute.default.plain.0: {paths: ['~/plain$(?:0-0-0){0}', /plain/]}
    routes httproute.default.secure.0.0 to httproute.default.secure.0: {protocols: [https], paths: ['~/secure$(?:0-0-0){0}', /secure/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    certificates cert: {cert: (pem), key: (pem)}
    snis * on cert: {}
two ports of one scheme:
  status:
    Gateway/default/edge listener http:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTP listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each; Routes for HTTP also answer HTTPS, and routes for HTTPS answer HTTP with 426. Set router_flavor=expressions on Kong
    Gateway/default/edge listener admin:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTP listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each; Routes for HTTP also answer HTTPS, and routes for HTTPS answer HTTP with 426. Set router_flavor=expressions on Kong
  kong expressions:
    routes httproute.default.plain._.0.0 to httproute.default.plain.0: {expression: ((http.path == "/plain") || (http.path ^= "/plain/")) && net.protocol == "http" && net.dst.port != 8080, priority: 19419135}
    plugins pre-function on httproute.default.plain._.0.0: {config: {access: [(lua)]}}
  kong traditional:
    plugins pre-function on httproute.default.plain.0.0: {config: {access: [(lua)]}}
