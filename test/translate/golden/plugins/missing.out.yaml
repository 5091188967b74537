a new route waits for its plugin:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | metadata.annotations[konghq.com/plugins] - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
      - Programmed=False Pending | Not served yet - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
  holds:
    HTTPRoute/default/app: waiting for missing KongPlugin/default/auth
then it is closed:
  status:
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | metadata.annotations[konghq.com/plugins] - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
      - Programmed=False Invalid | Its valid matches answer 500 - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
  holds:
    HTTPRoute/default/app: closed for missing KongPlugin/default/auth
  kong expressions:
    routes httproute.default.app._.0.0: {expression: ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 19271679}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
a plugin of another class does not count: nothing changes
the plugin arrives:
  status:
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    KongPlugin/default/auth: no objection
  holds:
    HTTPRoute/default/app: gone
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 19271679}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins key-auth on httproute.default.app._.0.0: {config: {}}
    routes httproute.default.app._.0.0: gone
    plugins request-termination on httproute.default.app._.0.0: gone
a deleted plugin lingers:
  status:
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | metadata.annotations[konghq.com/plugins] - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
    KongPlugin/default/auth: gone
  warnings:
    HTTPRoute/default/app:
      - missing KongPlugin/default/auth | KongPlugin default/auth was deleted
  holds:
    KongPlugin/default/auth: retained for missing KongPlugin/default/auth
until the settle time is over:
  status:
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | metadata.annotations[konghq.com/plugins] - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
      - Programmed=False Invalid | Its valid matches answer 500 - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
  warnings:
    HTTPRoute/default/app: gone
  holds:
    HTTPRoute/default/app: closed for missing KongPlugin/default/auth
    KongPlugin/default/auth: gone
  kong expressions:
    routes httproute.default.app._.0.0: {expression: ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 19271679}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    plugins key-auth on httproute.default.app._.0.0: gone
