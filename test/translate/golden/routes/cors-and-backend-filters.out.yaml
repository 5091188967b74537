CORS is carried by a pre-function:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/cors on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[1].filters[0].cors.allowOrigins - "https://a.*.test/path" is not an origin such as https://*.a.com
      - PartiallyInvalid=True UnsupportedValue | Dropped Rule 1 - spec.rules[1].filters[0].cors.allowOrigins - "https://a.*.test/path" is not an origin such as https://*.a.com
  holds:
    HTTPRoute/default/cors: closed for invalid HTTPRoute/default/cors spec.rules[1].filters[0].cors.allowOrigins (rule 1)
  kong expressions:
    services httproute.default.cors.0: {host: web.default.80.svc}
    routes httproute.default.cors._.0.0 to httproute.default.cors.0: {expression: ((http.path == "/cors") || (http.path ^= "/cors/")) && net.protocol == "http", priority: 19345407}
    routes httproute.default.cors._.1.0: {expression: ((http.path == "/bad") || (http.path ^= "/bad/")) && net.protocol == "http", priority: 19271679}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins pre-function on httproute.default.cors._.0.0: {config: {access: [(lua)], header_filter: [(lua)]}}
    plugins request-termination on httproute.default.cors._.1.0: {config: {status_code: 500}}
backends with filters of their own each need an upstream, and take header filters only:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
    HTTPRoute/default/shares on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[1].backendRefs[0].filters[0].type - "URLRewrite" is not supported - use RequestHeaderModifier, ResponseHeaderModifier
      - PartiallyInvalid=True UnsupportedValue | Dropped Rule 1 - spec.rules[1].backendRefs[0].filters[0].type - "URLRewrite" is not supported - use RequestHeaderModifier, ResponseHeaderModifier
  holds:
    HTTPRoute/default/shares: closed for invalid HTTPRoute/default/shares spec.rules[1].backendRefs[0].filters[0].type (rule 1)
  kong expressions:
    services httproute.default.shares.0: {host: shares-cd28fbdbd9b117b0.default.split}
    routes httproute.default.shares._.0.0 to httproute.default.shares.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    routes httproute.default.shares._.1.0: {expression: ((http.path == "/bad") || (http.path ^= "/bad/")) && net.protocol == "http", priority: 19271678}
    upstreams api.default.80.svc: {}
    upstreams shares-cd28fbdbd9b117b0.default.split: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
    targets 127.0.0.11:8080 on shares-cd28fbdbd9b117b0.default.split: {weight: 2}
    targets 127.0.0.21:8080 on shares-cd28fbdbd9b117b0.default.split: {weight: 1}
    targets 127.0.0.22:8080 on shares-cd28fbdbd9b117b0.default.split: {weight: 1}
    plugins post-function on httproute.default.shares._.0.0: {config: {access: [(lua), (lua)]}}
    plugins request-termination on httproute.default.shares._.1.0: {config: {status_code: 500}}
