how requests are passed on:
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/app], regex_priority: 7, request_buffering: false, response_buffering: false, path_handling: v1, strip_path: true, preserve_host: false}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
  kong traditional_compatible:
    services default.web.80: {host: web.default.80.svc}
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/app], regex_priority: 7, request_buffering: false, response_buffering: false, strip_path: true, preserve_host: false}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
  kong expressions:
    services default.web.80: {host: web.default.80.svc}
    routes default.app.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && http.path ^= "/app", priority: 1982132223, request_buffering: false, response_buffering: false, strip_path: true, preserve_host: false}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
more hosts:
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test, b.test], paths: [/app]}
    routes default.app.web.a.test.80~3472f9cd to default.web.80: {hosts: ['*.c.test'], paths: [/app]}
    routes default.app.web.a.test.80~eee141ee to default.web.80: {hosts: [d.*], paths: [/app]}
  kong traditional_compatible:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test, b.test], paths: [/app]}
    routes default.app.web.a.test.80~3472f9cd to default.web.80: {hosts: ['*.c.test'], paths: [/app]}
    routes default.app.web.a.test.80~eee141ee to default.web.80: {hosts: [d.*], paths: [/app]}
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {expression: ((lower(http.host) == "a.test") || (lower(http.host) == "b.test")) && http.path ^= "/app", priority: 1982132223}
    routes default.app.web.a.test.80~3472f9cd to default.web.80: {expression: lower(http.host) =^ ".c.test" && http.path ^= "/app", priority: 472182783}
    routes default.app.web.a.test.80~eee141ee to default.web.80: {expression: lower(http.host) ^= "d." && http.path ^= "/app", priority: 150999039}
methods, headers and server names, which are more criteria than traditional_compatible can rank as a prefix:
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {snis: [a.test], hosts: [a.test], paths: [/app], methods: [GET, POST], headers: {x-version: [one, 'two,three'], x-user: [~*(?:^a.+)|(?:^b\.c$)]}}
    routes default.app.web.a.test.80~3472f9cd to default.web.80: gone
    routes default.app.web.a.test.80~eee141ee to default.web.80: gone
  kong traditional_compatible:
    routes default.app.web.a.test.80~09c90e5c to default.web.80: {snis: [a.test], hosts: [a.test], paths: [~/app], methods: [GET], headers: {x-user: [~*(?:^a.+)|(?:^b\.c$)], x-version: ['~*(?:^one$)|(?:^two,three$)']}}
    routes default.app.web.a.test.80~489c8c77 to default.web.80: {snis: [a.test], hosts: [a.test], paths: [~/app], methods: [POST], headers: {x-user: [~*(?:^a.+)|(?:^b\.c$)], x-version: ['~*(?:^one$)|(?:^two,three$)']}}
    routes default.app.web.a.test.80 to default.web.80: gone
    routes default.app.web.a.test.80~3472f9cd to default.web.80: gone
    routes default.app.web.a.test.80~eee141ee to default.web.80: gone
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {expression: 'lower(http.host) == "a.test" && http.path ^= "/app" && ((http.method == "GET") || (http.method == "POST")) && ((any(http.headers.x_version) == "one") || (any(http.headers.x_version) == "two,three")) && ((any(http.headers.x_user) ~ "^a.+") || (any(http.headers.x_user) == "b.c")) && tls.sni == "a.test"', priority: 2091950079}
    routes default.app.web.a.test.80~3472f9cd to default.web.80: gone
    routes default.app.web.a.test.80~eee141ee to default.web.80: gone
HTTPS alone, with a redirect:
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {protocols: [https], hosts: [a.test], paths: [/app], https_redirect_status_code: 308}
  kong traditional_compatible:
    routes default.app.web.a.test.80 to default.web.80: {protocols: [https], hosts: [a.test], paths: [/app], https_redirect_status_code: 308}
    routes default.app.web.a.test.80~09c90e5c to default.web.80: gone
    routes default.app.web.a.test.80~489c8c77 to default.web.80: gone
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {protocols: [https], expression: lower(http.host) == "a.test" && http.path ^= "/app", priority: 1982132223, https_redirect_status_code: 308}
the same by the older annotation:
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {protocols: [https], hosts: [a.test], paths: [/app], https_redirect_status_code: 302}
  kong traditional_compatible:
    routes default.app.web.a.test.80 to default.web.80: {protocols: [https], hosts: [a.test], paths: [/app], https_redirect_status_code: 302}
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {protocols: [https], expression: lower(http.host) == "a.test" && http.path ^= "/app", priority: 1982132223, https_redirect_status_code: 302}
gRPC:
  warnings:
    Ingress/default/app:
      - invalid Ingress/default/app metadata.annotations[konghq.com/strip-path] | has no effect on gRPC
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {protocols: [grpc, grpcs], hosts: [a.test], paths: [/app]}
  kong traditional_compatible:
    routes default.app.web.a.test.80 to default.web.80: {protocols: [grpc, grpcs], hosts: [a.test], paths: [/app]}
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {protocols: [grpc, grpcs], expression: lower(http.host) == "a.test" && http.path ^= "/app", priority: 1982132223}
