by annotation, on a Service and by ExtensionRef:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    KongClusterPlugin//log: no objection
    KongPlugin/default/auth: no objection
    KongPlugin/default/limit: no objection
    KongPlugin/default/off: no objection
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: ((http.path == "/a") || (http.path ^= "/a/")) && net.protocol == "http", priority: 19124223}
    routes httproute.default.app._.1.0 to httproute.default.app.0: {expression: ((http.path == "/b") || (http.path ^= "/b/")) && net.protocol == "http", priority: 19124223}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins file-log on httproute.default.app.0: {config: {path: /dev/null}}
    plugins key-auth on httproute.default.app._.0.0: {instance_name: door-3671dd99e, config: {}, protocols: [https]}
    plugins cors on httproute.default.app._.0.0: {config: {}, enabled: false}
    plugins key-auth on httproute.default.app._.1.0: {instance_name: door-9cac279d0, config: {}, protocols: [https]}
    plugins rate-limiting on httproute.default.app._.1.0: {config: {minute: 5}}
    plugins cors on httproute.default.app._.1.0: {config: {}, enabled: false}
a KongPlugin hides a KongClusterPlugin of its name:
  status:
    KongPlugin/default/log: no objection
    KongClusterPlugin//log: gone
  kong expressions:
    plugins syslog on httproute.default.app.0: {config: {}}
    plugins file-log on httproute.default.app.0: gone
