priorities fall in the order in which these are written:
  kong expressions:
    routes httproute.default.d-younger._.0.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 19124221}
    routes httproute.default.a-exact-host.x.a.test.0.0: {expression: lower(http.host) == "x.a.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    routes httproute.default.b-wildcard._.a.test.0.0: {expression: lower(http.host) =^ ".a.test" && http.path == "/a/b" && net.protocol == "http", priority: 528510975}
    routes httproute.default.c-paths._.0.0: {expression: http.path == "/a" && net.protocol == "http", priority: 75526143}
    routes httproute.default.c-paths._.0.1: {expression: ((http.path == "/a/b") || (http.path ^= "/a/b/")) && net.protocol == "http", priority: 19271679}
    routes httproute.default.c-paths._.0.2: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && http.method == "GET" && net.protocol == "http", priority: 19148799}
    routes httproute.default.c-paths._.0.3: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && any(http.headers.h) == "v" && net.protocol == "http", priority: 19132415}
    routes httproute.default.c-paths._.0.4: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && any(http.queries.q) == "v" && net.protocol == "http", priority: 19128319}
    routes httproute.default.c-paths._.1.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 19124223}
    routes httproute.default.c-paths._.2.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 19124222}
    plugins request-termination on httproute.default.d-younger._.0.0: {config: {status_code: 500}}
    plugins request-termination on httproute.default.a-exact-host.x.a.test.0.0: {config: {status_code: 500}}
    plugins request-termination on httproute.default.b-wildcard._.a.test.0.0: {config: {status_code: 500}}
    plugins request-termination on httproute.default.c-paths._.0.0: {config: {status_code: 500}}
    plugins request-termination on httproute.default.c-paths._.0.1: {config: {status_code: 500}}
    plugins request-termination on httproute.default.c-paths._.0.2: {config: {status_code: 500}}
    plugins request-termination on httproute.default.c-paths._.0.3: {config: {status_code: 500}}
    plugins request-termination on httproute.default.c-paths._.0.4: {config: {status_code: 500}}
    plugins request-termination on httproute.default.c-paths._.1.0: {config: {status_code: 500}}
    plugins request-termination on httproute.default.c-paths._.2.0: {config: {status_code: 500}}
