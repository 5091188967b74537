matches by service and method:
  status:
    GRPCRoute/default/echo on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | spec.rules[1].backendRefs[0] - Service default/absent does not exist
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
  warnings:
    GRPCRoute/default/echo:
      - invalid GRPCRoute/default/echo spec.rules[1].backendRefs[0] | Service default/absent does not exist
  kong expressions:
    services grpcroute.default.echo.grpc.test.0: {host: web.default.80.svc, protocol: grpc}
    routes lockstep.unmatched-grpc: {expression: 'http.headers.content_type ~ "^application/grpc($|[+;])"', priority: 0}
    routes grpcroute.default.echo.grpc.test.0.0 to grpcroute.default.echo.grpc.test.0: {protocols: [grpc, grpcs], expression: lower(http.host) == "grpc.test" && http.path == "/pkg.Echo/Say" && net.protocol == "http", priority: 2059706367}
    routes grpcroute.default.echo.grpc.test.0.1 to grpcroute.default.echo.grpc.test.0: {protocols: [grpc, grpcs], expression: lower(http.host) == "grpc.test" && ((http.path == "/pkg.Echo") || (http.path ^= "/pkg.Echo/")) && any(http.headers.v) == "2" && net.protocol == "http", priority: 2059673599}
    routes grpcroute.default.echo.grpc.test.0.2 to grpcroute.default.echo.grpc.test.0: {protocols: [grpc, grpcs], expression: 'lower(http.host) == "grpc.test" && http.path ~ "^(?:/[^/]+/Say$)" && net.protocol == "http"', priority: 2057347071}
    routes grpcroute.default.echo.grpc.test.0.3 to grpcroute.default.echo.grpc.test.0: {protocols: [grpc, grpcs], expression: 'lower(http.host) == "grpc.test" && http.path ~ "^(?:/(?:pkg.+)/(?:[^/]+)$)" && net.protocol == "http"', priority: 2059374591}
    routes grpcroute.default.echo.grpc.test.1.0: {protocols: [grpc, grpcs], expression: lower(http.host) == "grpc.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins request-termination on lockstep.unmatched-grpc: {config: {status_code: 200, message: no Route matched with those values}}
    plugins response-transformer on lockstep.unmatched-grpc: {config: {replace: {headers: [grpc-status:12]}, add: {headers: [grpc-status:12, content-type:application/grpc]}}}
    plugins request-termination on grpcroute.default.echo.grpc.test.1.0: {config: {status_code: 503}}
  kong traditional:
    services grpcroute.default.echo.0: {host: web.default.80.svc, protocol: grpc}
    routes grpcroute.default.echo.0.0 to grpcroute.default.echo.0: {protocols: [grpc, grpcs], hosts: [grpc.test], paths: [~/pkg\.Echo/Say$]}
    routes grpcroute.default.echo.0.1 to grpcroute.default.echo.0: {protocols: [grpc, grpcs], hosts: [grpc.test], paths: ['~/pkg\.Echo$(?:1-1-0){0}', /pkg.Echo/], headers: {v: ['2']}}
    routes grpcroute.default.echo.0.2 to grpcroute.default.echo.0: {protocols: [grpc, grpcs], hosts: [grpc.test], paths: ['~/[^/]+/Say$(?:1-0-1){0}'], regex_priority: 1}
    routes grpcroute.default.echo.0.3 to grpcroute.default.echo.0: {protocols: [grpc, grpcs], hosts: [grpc.test], paths: ['~/(?:pkg.+)/(?:[^/]+)$(?:1-0-1){0}'], regex_priority: 1}
    routes grpcroute.default.echo.1.0: {protocols: [grpc, grpcs], hosts: [grpc.test], paths: [/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins request-termination on grpcroute.default.echo.1.0: {config: {status_code: 503}}
