how requests are passed on:
  kong traditional:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app.0.0 to httproute.default.app.0: {hosts: [a.test], paths: [~/app$, /app/], request_buffering: false, response_buffering: false, path_handling: v1, strip_path: true, preserve_host: false}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app.a.test.0.0 to httproute.default.app.0: {expression: lower(http.host) == "a.test" && ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 1982205951, request_buffering: false, response_buffering: false, strip_path: true, preserve_host: false}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
HTTPS alone for some server names, on one more host:
  kong traditional:
    routes httproute.default.app.0.0 to httproute.default.app.0: {protocols: [https], snis: [a.test, b.test], hosts: [a.test, b.test], paths: [~/app$, /app/], https_redirect_status_code: 301}
  kong expressions:
    routes httproute.default.app.a.test.0.0 to httproute.default.app.0: {protocols: [https], expression: lower(http.host) == "a.test" && ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http" && ((tls.sni == "a.test") || (tls.sni == "b.test")), priority: 1982205951, https_redirect_status_code: 301}
    routes httproute.default.app.b.test.0.0 to httproute.default.app.0: {protocols: [https], expression: lower(http.host) == "b.test" && ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http" && ((tls.sni == "a.test") || (tls.sni == "b.test")), priority: 1982205951, https_redirect_status_code: 301}
each method and header value makes a match:
  kong traditional:
    routes httproute.default.app.0.0 to httproute.default.app.0: {hosts: [a.test], paths: ['~/app$(?:1-1-0){0}', /app/], methods: [GET], headers: {x-version: [one]}}
    routes httproute.default.app.0.64 to httproute.default.app.0: {hosts: [a.test], paths: ['~/app$(?:1-1-0){0}', /app/], methods: [PUT], headers: {x-version: [one]}}
  kong expressions:
    routes httproute.default.app.a.test.0.0 to httproute.default.app.0: {expression: lower(http.host) == "a.test" && ((http.path == "/app") || (http.path ^= "/app/")) && http.method == "GET" && any(http.headers.x_version) == "one" && net.protocol == "http", priority: 1982238719}
    routes httproute.default.app.a.test.0.64 to httproute.default.app.0: {expression: lower(http.host) == "a.test" && ((http.path == "/app") || (http.path ^= "/app/")) && http.method == "PUT" && any(http.headers.x_version) == "one" && net.protocol == "http", priority: 1982238718}
    routes httproute.default.app.b.test.0.0 to httproute.default.app.0: gone
a priority puts a short pattern above a long one:
  warnings:
    HTTPRoute/default/short:
      - invalid HTTPRoute/default/short metadata.annotations[konghq.com/rewrite] | has no effect, as it belongs on an Ingress
  kong traditional:
    services httproute.default.long.0: {host: web.default.80.svc}
    services httproute.default.short.0: {host: web.default.80.svc}
    routes httproute.default.long.0.0 to httproute.default.long.0: {paths: ['~/items/\d+(?:0-0-1){0}'], regex_priority: 1}
    routes httproute.default.short.0.0 to httproute.default.short.0: {paths: ['~/.+(?:0-0-2){0}'], regex_priority: 2}
    services httproute.default.app.0: gone
    routes httproute.default.app.0.0 to httproute.default.app.0: gone
    routes httproute.default.app.0.64 to httproute.default.app.0: gone
  kong expressions:
    services httproute.default.long.0: {host: web.default.80.svc}
    services httproute.default.short.0: {host: web.default.80.svc}
    routes httproute.default.long._.0.0 to httproute.default.long.0: {expression: http.path ~ "^(?:/items/\\d+)" && net.protocol == "http", priority: 38514687}
    routes httproute.default.short._.0.0 to httproute.default.short.0: {expression: http.path ~ "^(?:/.+)" && net.protocol == "http", priority: 57020415}
    services httproute.default.app.0: gone
    routes httproute.default.app.a.test.0.0 to httproute.default.app.0: gone
    routes httproute.default.app.a.test.0.64 to httproute.default.app.0: gone
a malformed one that keeps requests out closes the route:
  warnings:
    HTTPRoute/default/short: gone
  holds:
    HTTPRoute/default/typo: closed for invalid HTTPRoute/default/typo metadata.annotations[konghq.com/protocols]
  kong traditional:
    routes httproute.default.typo.0.0: {hosts: [a.test], paths: [~/app$, /app/]}
    plugins request-termination on httproute.default.typo.0.0: {config: {status_code: 500}}
    services httproute.default.long.0: gone
    services httproute.default.short.0: gone
    routes httproute.default.long.0.0 to httproute.default.long.0: gone
    routes httproute.default.short.0.0 to httproute.default.short.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
  kong expressions:
    routes httproute.default.typo.a.test.0.0: {expression: lower(http.host) == "a.test" && ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 1982205951}
    plugins request-termination on httproute.default.typo.a.test.0.0: {config: {status_code: 500}}
    services httproute.default.long.0: gone
    services httproute.default.short.0: gone
    routes httproute.default.long._.0.0 to httproute.default.long.0: gone
    routes httproute.default.short._.0.0 to httproute.default.short.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
