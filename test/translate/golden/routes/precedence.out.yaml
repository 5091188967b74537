priorities fall in the order in which these are written:
  kong expressions:
    routes httproute.default.d-younger._.0.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 4739069}
    routes httproute.default.a-exact-host.x.a.test.0.0: {expression: lower(http.host) == "x.a.test" && http.path ^= "/" && net.protocol == "http", priority: 69818990735359}
    routes httproute.default.b-wildcard._.a.test.0.0: {expression: lower(http.host) =^ ".a.test" && http.path == "/a/b" && net.protocol == "http", priority: 2203876610047}
    routes httproute.default.c-paths._.0.0: {expression: http.path == "/a" && net.protocol == "http", priority: 4853354495}
    routes httproute.default.c-paths._.0.1: {expression: ((http.path == "/a/b") || (http.path ^= "/a/b/")) && net.protocol == "http", priority: 9474047}
    routes httproute.default.c-paths._.0.2: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && http.method == "GET" && net.protocol == "http", priority: 5922815}
    routes httproute.default.c-paths._.0.3: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && any(http.headers.h) == "v" && net.protocol == "http", priority: 4808703}
    routes httproute.default.c-paths._.0.4: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && any(http.queries.q) == "v" && net.protocol == "http", priority: 4743167}
    routes httproute.default.c-paths._.1.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 4739071}
    routes httproute.default.c-paths._.2.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 4739070}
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
