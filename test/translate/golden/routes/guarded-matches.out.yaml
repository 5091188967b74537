an invalid match closes on what is valid of it, and is dropped only without a guard:
  holds:
    HTTPRoute/default/invalid: closed for invalid HTTPRoute/default/invalid spec.rules[0].matches[0].path (rule 0); invalid HTTPRoute/default/invalid spec.rules[0].matches[1].headers[1].type (rule 0); invalid HTTPRoute/default/invalid spec.rules[1].matches[0].path (rule 1)
  kong expressions:
    routes httproute.default.invalid._.0.0: {expression: http.path ^= "/admin/" && http.method == "POST" && net.protocol == "http", priority: 39055359}
    routes httproute.default.invalid._.0.1: {expression: ((http.path == "/staff") || (http.path ^= "/staff/")) && any(http.headers.a) == "b" && net.protocol == "http", priority: 19435519}
    plugins request-termination on httproute.default.invalid._.0.0: {config: {status_code: 500}}
    plugins request-termination on httproute.default.invalid._.0.1: {config: {status_code: 500}}
  kong traditional_compatible:
    routes httproute.default.invalid.0.0: {paths: [/admin/], methods: [POST]}
    routes httproute.default.invalid.0.1: {paths: [~/staff$, /staff/], headers: {a: [b]}}
    plugins request-termination on httproute.default.invalid.0.0: {config: {status_code: 500}}
    plugins request-termination on httproute.default.invalid.0.1: {config: {status_code: 500}}
a malformed annotation is left out whole, and with it what it would replace:
  holds:
    HTTPRoute/default/methods: closed for invalid HTTPRoute/default/methods metadata.annotations[konghq.com/methods]
    HTTPRoute/default/invalid: gone
  kong expressions:
    routes httproute.default.methods._.0.0: {expression: ((http.path == "/admin") || (http.path ^= "/admin/")) && net.protocol == "http", priority: 19443711}
    plugins request-termination on httproute.default.methods._.0.0: {config: {status_code: 500}}
    routes httproute.default.invalid._.0.0: gone
    routes httproute.default.invalid._.0.1: gone
    plugins request-termination on httproute.default.invalid._.0.0: gone
    plugins request-termination on httproute.default.invalid._.0.1: gone
  kong traditional_compatible:
    routes httproute.default.methods.0.0: {paths: [~/admin$, /admin/]}
    plugins request-termination on httproute.default.methods.0.0: {config: {status_code: 500}}
    routes httproute.default.invalid.0.0: gone
    routes httproute.default.invalid.0.1: gone
    plugins request-termination on httproute.default.invalid.0.0: gone
    plugins request-termination on httproute.default.invalid.0.1: gone
a call to a method that is no name closes its service:
  holds:
    GRPCRoute/default/calls: closed for invalid GRPCRoute/default/calls spec.rules[0].matches[0].method (rule 0)
    HTTPRoute/default/methods: gone
  kong expressions:
    routes lockstep.unmatched-grpc: {expression: 'http.headers.content_type ~ "^application/grpc($|[+;])"', priority: 0}
    routes grpcroute.default.calls._.0.0: {protocols: [grpc, grpcs], expression: ((http.path == "/shop.Till") || (http.path ^= "/shop.Till/")) && net.protocol == "http", priority: 97116159}
    plugins request-termination on lockstep.unmatched-grpc: {config: {status_code: 200, message: no Route matched with those values}}
    plugins response-transformer on lockstep.unmatched-grpc: {config: {replace: {headers: [grpc-status:12]}, add: {headers: [grpc-status:12, content-type:application/grpc]}}}
    plugins request-termination on grpcroute.default.calls._.0.0: {config: {status_code: 503}}
    routes httproute.default.methods._.0.0: gone
    plugins request-termination on httproute.default.methods._.0.0: gone
  kong traditional_compatible:
    routes grpcroute.default.calls.0.0: {protocols: [grpc, grpcs], paths: [~/shop\.Till$, /shop.Till/]}
    plugins request-termination on grpcroute.default.calls.0.0: {config: {status_code: 503}}
    routes httproute.default.methods.0.0: gone
    plugins request-termination on httproute.default.methods.0.0: gone
a sound version:
  holds:
    GRPCRoute/default/calls: gone
  kong expressions:
    services default.web.80: {host: web.default.80.svc}
    routes default.app.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && http.path == "/old", priority: 2038460415}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins key-auth on default.app.web.a.test.80: {config: {}}
    routes lockstep.unmatched-grpc: gone
    routes grpcroute.default.calls._.0.0: gone
    plugins request-termination on lockstep.unmatched-grpc: gone
    plugins response-transformer on lockstep.unmatched-grpc: gone
    plugins request-termination on grpcroute.default.calls._.0.0: gone
  kong traditional_compatible:
    services default.web.80: {host: web.default.80.svc}
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [~/old$]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins key-auth on default.app.web.a.test.80: {config: {}}
    routes grpcroute.default.calls.0.0: gone
    plugins request-termination on grpcroute.default.calls.0.0: gone
stands in for a broken one, beside the paths that only that has, which are closed:
  holds:
    Ingress/default/app: retained for invalid Ingress/default/app spec.rules[0].http.paths[1].path (rule 1)
  kong expressions:
    routes default.app.web.a.test.80~1f7548ad: {expression: lower(http.host) == "a.test" && http.path == "/secret", priority: 2038460415}
    plugins request-termination on default.app.web.a.test.80~1f7548ad: {config: {status_code: 500}}
  kong traditional_compatible:
    routes default.app.web.a.test.80~1f7548ad~4e840c69: {hosts: [a.test], paths: [~/secret$]}
    plugins request-termination on default.app.web.a.test.80~1f7548ad~4e840c69: {config: {status_code: 500}}
a new route waits for its guard:
  holds:
    HTTPRoute/default/early: waiting for missing KongPlugin/default/late
    Ingress/default/app: gone
  kong expressions:
    services default.web.80: gone
    routes default.app.web.a.test.80 to default.web.80: gone
    routes default.app.web.a.test.80~1f7548ad: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    plugins key-auth on default.app.web.a.test.80: gone
    plugins request-termination on default.app.web.a.test.80~1f7548ad: gone
  kong traditional_compatible:
    services default.web.80: gone
    routes default.app.web.a.test.80 to default.web.80: gone
    routes default.app.web.a.test.80~1f7548ad~4e840c69: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    plugins key-auth on default.app.web.a.test.80: gone
    plugins request-termination on default.app.web.a.test.80~1f7548ad~4e840c69: gone
also while another host changes:
  kong expressions:
    services httproute.default.site.0: {host: web.default.80.svc}
    routes httproute.default.site.c.test.0.0 to httproute.default.site.0: {expression: lower(http.host) == "c.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
  kong traditional_compatible:
    services httproute.default.site.0: {host: web.default.80.svc}
    routes httproute.default.site.0.0 to httproute.default.site.0: {hosts: [c.test], paths: [/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
but closes once an open route would take its requests:
  holds:
    HTTPRoute/default/early: closed for missing KongPlugin/default/late
  kong expressions:
    routes httproute.default.site.b.test.0.0 to httproute.default.site.0: {expression: lower(http.host) == "b.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    routes httproute.default.early.b.test.0.0: {expression: lower(http.host) == "b.test" && http.path == "/admin" && net.protocol == "http", priority: 2038460415}
    plugins request-termination on httproute.default.early.b.test.0.0: {config: {status_code: 500}}
    routes httproute.default.site.c.test.0.0 to httproute.default.site.0: gone
  kong traditional_compatible:
    routes httproute.default.site.0.0 to httproute.default.site.0: {hosts: [b.test], paths: [/]}
    routes httproute.default.early.0.0: {hosts: [b.test], paths: [~/admin$]}
    plugins request-termination on httproute.default.early.0.0: {config: {status_code: 500}}
and goes when it is deleted:
  holds:
    HTTPRoute/default/early: gone
  kong expressions:
    routes httproute.default.early.b.test.0.0: gone
    plugins request-termination on httproute.default.early.b.test.0.0: gone
  kong traditional_compatible:
    routes httproute.default.early.0.0: gone
    plugins request-termination on httproute.default.early.0.0: gone
while a Service waits for a new guard its routes serve as before, and a new route to it waits too:
  warnings:
    HTTPRoute/default/another:
      - missing KongPlugin/default/late | KongPlugin default/late does not exist, nor a KongClusterPlugin of that name and our class
    HTTPRoute/default/site:
      - missing KongPlugin/default/late | KongPlugin default/late does not exist, nor a KongClusterPlugin of that name and our class
  holds:
    HTTPRoute/default/another: waiting for missing KongPlugin/default/late (rule 0)
    Service/default/web: retained for missing KongPlugin/default/late
a guard on a backend counts, and so do aliases that lack a comma:
  warnings:
    HTTPRoute/default/aliased:
      - invalid HTTPRoute/default/aliased metadata.annotations[konghq.com/host-aliases] | "f.test g.test" is not a host name
    HTTPRoute/default/another: gone
    HTTPRoute/default/site: gone
  holds:
    HTTPRoute/default/backend: closed for invalid HTTPRoute/default/backend spec.rules[0].backendRefs[0].filters[0].type (rule 0); invalid HTTPRoute/default/backend spec.rules[0].matches[0].path (rule 0)
    HTTPRoute/default/another: gone
    Service/default/web: gone
  kong expressions:
    services httproute.default.aliased.0: {host: web.default.80.svc}
    routes httproute.default.aliased.e.test.0.0 to httproute.default.aliased.0: {expression: lower(http.host) == "e.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    routes httproute.default.aliased.f.test.0.0 to httproute.default.aliased.0: {expression: lower(http.host) == "f.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    routes httproute.default.aliased.g.test.0.0 to httproute.default.aliased.0: {expression: lower(http.host) == "g.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    routes httproute.default.backend._.0.0: {expression: http.path ^= "/admin/" && net.protocol == "http", priority: 39030783}
    plugins key-auth on httproute.default.aliased.e.test.0.0: {config: {}}
    plugins key-auth on httproute.default.aliased.f.test.0.0: {config: {}}
    plugins key-auth on httproute.default.aliased.g.test.0.0: {config: {}}
    plugins request-termination on httproute.default.backend._.0.0: {config: {status_code: 500}}
    services httproute.default.site.0: gone
    routes httproute.default.site.b.test.0.0 to httproute.default.site.0: gone
  kong traditional_compatible:
    services httproute.default.aliased.0: {host: web.default.80.svc}
    routes httproute.default.aliased.0.0 to httproute.default.aliased.0: {hosts: [e.test, f.test, g.test], paths: [/]}
    routes httproute.default.backend.0.0: {paths: [/admin/]}
    plugins key-auth on httproute.default.aliased.0.0: {config: {}}
    plugins request-termination on httproute.default.backend.0.0: {config: {status_code: 500}}
    services httproute.default.site.0: gone
    routes httproute.default.site.0.0 to httproute.default.site.0: gone
