of two harmless plugins the older is used:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    KongPlugin/default/cors: no objection
    KongPlugin/default/new: no objection
    KongPlugin/default/old: no objection
  warnings:
    HTTPRoute/default/app:
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongPlugin default/old and KongPlugin default/new are both rate-limiting, and Kong runs only one - the first of these is used
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongPlugin default/cors runs without its instance_name, which is taken
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 19271679}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins rate-limiting on httproute.default.app._.0.0: {instance_name: same-3671dd99e, config: {minute: 1}}
    plugins cors on httproute.default.app._.0.0: {config: {}}
two guards close the route:
  status:
    HTTPRoute/default/app on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - metadata.annotations[konghq.com/plugins] - KongPlugin default/office and KongPlugin default/home are both ip-restriction, and Kong runs only one
    KongPlugin/default/home: no objection
    KongPlugin/default/office: no objection
    KongPlugin/default/cors: gone
    KongPlugin/default/new: gone
    KongPlugin/default/old: gone
  warnings:
    HTTPRoute/default/app: gone
  holds:
    HTTPRoute/default/app: closed for conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins]
  kong expressions:
    routes httproute.default.app._.0.0: {expression: ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 19271679}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    plugins rate-limiting on httproute.default.app._.0.0: gone
    plugins cors on httproute.default.app._.0.0: gone
