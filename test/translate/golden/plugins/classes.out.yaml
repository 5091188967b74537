a broken observer is left out:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    KongPlugin/default/log:
      - Programmed=False Invalid | It cannot be used - config - must be an object
  warnings:
    HTTPRoute/default/app:
      - invalid KongPlugin/default/log config | must be an object
  holds:
    KongPlugin/default/log: closed for invalid KongPlugin/default/log config
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 19271679}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
an earlier version stands in for a broken harmless plugin:
  status:
    HTTPRoute/default/app on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Retained | An earlier version is served instead - KongPlugin default/cors - config - must be an object
    KongPlugin/default/cors:
      - Programmed=False Invalid | It cannot be used - config - must be an object
  warnings:
    HTTPRoute/default/app: gone
  holds:
    HTTPRoute/default/app: retained for invalid KongPlugin/default/cors config
    KongPlugin/default/cors: closed for invalid KongPlugin/default/cors config
but not for a guard that it lacks:
  status:
    HTTPRoute/default/app on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - KongPlugin default/auth - config - must be an object
    KongPlugin/default/auth:
      - Programmed=False Invalid | It cannot be used - config - must be an object
    KongPlugin/default/cors: gone
    KongPlugin/default/log: gone
  holds:
    HTTPRoute/default/app: closed for invalid KongPlugin/default/auth config
    KongPlugin/default/auth: closed for invalid KongPlugin/default/auth config
    KongPlugin/default/cors: gone
  kong expressions:
    routes httproute.default.app._.0.0: {expression: ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 19271679}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
a broken Service closes the routes that name it:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
    HTTPRoute/default/other on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - KongPlugin default/auth - config - must be an object
  holds:
    HTTPRoute/default/other: closed for invalid KongPlugin/default/auth config
    Service/default/api: closed for invalid KongPlugin/default/auth config
    KongPlugin/default/log: gone
  kong expressions:
    routes httproute.default.other._.0.0: {expression: ((http.path == "/other") || (http.path ^= "/other/")) && net.protocol == "http", priority: 19419135}
    plugins request-termination on httproute.default.other._.0.0: {config: {status_code: 500}}
a broken logger of Kong Enterprise's is left out too:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 3 attached
    HTTPRoute/default/logged on edge: Accepted, ResolvedRefs
    KongPlugin/default/kafka:
      - Programmed=False Invalid | It cannot be used - config - must be an object
  warnings:
    HTTPRoute/default/logged:
      - invalid KongPlugin/default/kafka config | must be an object
  holds:
    KongPlugin/default/kafka: closed for invalid KongPlugin/default/kafka config
  kong expressions:
    services httproute.default.logged.0: {host: web.default.80.svc}
    routes httproute.default.logged._.0.0 to httproute.default.logged.0: {expression: ((http.path == "/logged") || (http.path ^= "/logged/")) && net.protocol == "http", priority: 19492863}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
