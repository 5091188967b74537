a header that Kong writes last is warned of:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/shop on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/default/shop:
      - invalid HTTPRoute/default/shop spec.rules[0].filters | Kong sends the client's address in X-Real-IP unless it has the lockstep plugin - add that, or use another header
      - invalid HTTPRoute/default/shop spec.rules[0].filters | Kong puts in its own Server unless the gateways' setting headers leaves out server_tokens - set it instead of removing it
      - invalid HTTPRoute/default/shop spec.rules[0].filters | Kong writes Via unless the gateways' setting headers leaves out server_tokens
  kong expressions:
    services httproute.default.shop.0: {host: web.default.80.svc}
    routes httproute.default.shop._.0.0 to httproute.default.shop.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins response-transformer on httproute.default.shop._.0.0: {config: {remove: {headers: [Server, Via]}}}
    plugins request-transformer on httproute.default.shop._.0.0: {config: {replace: {headers: [X-Real-IP:hidden]}, add: {headers: [X-Real-IP:hidden]}}}
