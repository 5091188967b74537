header modifiers:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/headers on edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.headers.0: {host: web.default.80.svc}
    routes httproute.default.headers._.0.0 to httproute.default.headers.0: {expression: ((http.path == "/headers") || (http.path ^= "/headers/")) && net.protocol == "http", priority: 19566591}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins response-transformer on httproute.default.headers._.0.0: {config: {remove: {headers: [d]}}}
    plugins request-transformer on httproute.default.headers._.0.0: {config: {remove: {headers: [c]}, replace: {headers: [a:1]}, add: {headers: [a:1]}, append: {headers: [b:2]}}}
rewrites:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
    HTTPRoute/default/rewrite on edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.rewrite.0: {host: web.default.80.svc, path: /new}
    routes httproute.default.rewrite._.0.0 to httproute.default.rewrite.0: {expression: ((http.path == "/old") || (http.path ^= "/old/")) && net.protocol == "http", priority: 19271679, strip_path: true}
    plugins request-transformer on httproute.default.rewrite._.0.0: {config: {replace: {headers: [host:inner.test]}, add: {headers: [host:inner.test]}}}
a redirect has the port of the filter, else of its scheme, else of the listener:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 3 attached
    HTTPRoute/default/redirect on edge: Accepted, ResolvedRefs
  kong expressions:
    routes httproute.default.redirect._.0.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 19124223}
    routes httproute.default.redirect._.1.0: {expression: ((http.path == "/b") || (http.path ^= "/b/")) && net.protocol == "http", priority: 19124223}
    routes httproute.default.redirect._.2.0: {expression: ((http.path == "/c") || (http.path ^= "/c/")) && net.protocol == "http", priority: 19124223}
    plugins redirect on httproute.default.redirect._.0.0: {config: {status_code: 302, location: http://b.test:8080/, keep_incoming_path: true}}
    plugins redirect on httproute.default.redirect._.1.0: {config: {location: https://b.test/, keep_incoming_path: true}}
    plugins redirect on httproute.default.redirect._.2.0: {config: {status_code: 302, location: http://b.test/, keep_incoming_path: true}}
the stricter timeout counts, and 0s is none:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 4 attached
    HTTPRoute/default/timeouts on edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.timeouts.0: {host: web.default.80.svc, retries: 0, connect_timeout: 1500, read_timeout: 1500, write_timeout: 1500}
    services httproute.default.timeouts.1: {host: web.default.80.svc, connect_timeout: 2147483646, read_timeout: 2147483646, write_timeout: 2147483646}
    routes httproute.default.timeouts._.0.0 to httproute.default.timeouts.0: {expression: ((http.path == "/slow") || (http.path ^= "/slow/")) && net.protocol == "http", priority: 19345407}
    routes httproute.default.timeouts._.1.0 to httproute.default.timeouts.1: {expression: ((http.path == "/endless") || (http.path ^= "/endless/")) && net.protocol == "http", priority: 19566591}
