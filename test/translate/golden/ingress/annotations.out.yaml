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
    routes default.app.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && http.path ^= "/app", priority: 70111079696384, request_buffering: false, response_buffering: false, strip_path: true, preserve_host: false}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
more hosts:
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test, b.test, '*.c.test', d.*], paths: [/app]}
  kong traditional_compatible:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test, b.test, '*.c.test', d.*], paths: [/app]}
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {expression: ((lower(http.host) == "a.test") || (lower(http.host) == "b.test") || (lower(http.host) =^ ".c.test") || (lower(http.host) ^= "d.")) && http.path ^= "/app", priority: 70111046141958}
methods, headers and server names, which are more criteria than traditional_compatible can rank as a prefix:
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {snis: [a.test], hosts: [a.test], paths: [/app], methods: [GET, POST], headers: {x-version: [one, 'two,three'], x-user: [~*(?:^a.+)|(?:^b\.c$)]}}
  kong traditional_compatible:
    routes default.app.web.a.test.80 to default.web.80: {snis: [a.test], hosts: [a.test], paths: [~/app], methods: [GET, POST], headers: {x-version: [one, 'two,three'], x-user: [~*(?:^a.+)|(?:^b\.c$)]}}
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {expression: 'lower(http.host) == "a.test" && http.path ^= "/app" && ((http.method == "GET") || (http.method == "POST")) && ((any(http.headers.x_version) == "one") || (any(http.headers.x_version) == "two,three")) && ((any(http.headers.x_user) ~ "^a.+") || (any(http.headers.x_user) == "b.c")) && tls.sni == "a.test"', priority: 70162753521664}
HTTPS alone, with a redirect:
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/app], protocols: [https], https_redirect_status_code: 308}
  kong traditional_compatible:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/app], protocols: [https], https_redirect_status_code: 308}
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && http.path ^= "/app", priority: 70111079696384, protocols: [https], https_redirect_status_code: 308}
the same by the older annotation:
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/app], protocols: [https], https_redirect_status_code: 302}
  kong traditional_compatible:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/app], protocols: [https], https_redirect_status_code: 302}
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && http.path ^= "/app", priority: 70111079696384, protocols: [https], https_redirect_status_code: 302}
gRPC:
  warnings:
    Ingress/default/app:
      - invalid Ingress/default/app metadata.annotations[konghq.com/strip-path] | has no effect on gRPC
  kong traditional:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/app], protocols: [grpc, grpcs]}
  kong traditional_compatible:
    routes default.app.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/app], protocols: [grpc, grpcs]}
  kong expressions:
    routes default.app.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && http.path ^= "/app", priority: 70111079696384, protocols: [grpc, grpcs]}
