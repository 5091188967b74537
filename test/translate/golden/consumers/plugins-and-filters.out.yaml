a consumer's own plugin does not displace a route's filter:
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    consumers alice: {username: alice}
    plugins request-transformer on alice: {config: {add: {headers: [tier:gold]}}}
    plugins request-transformer on httproute.default.app._.0.0 on alice: {config: {add: {headers: [tier:gold]}, remove: {headers: [internal]}}}
    plugins request-transformer on httproute.default.app._.0.0: {config: {remove: {headers: [internal]}}}
