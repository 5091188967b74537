without a grant the route is closed:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False RefNotPermitted | metadata.annotations[konghq.com/plugins] - no ReferenceGrant allows the use of KongPlugin security/auth
      - Programmed=False Invalid | Its valid matches answer 500 - metadata.annotations[konghq.com/plugins] - no ReferenceGrant allows the use of KongPlugin security/auth
  holds:
    HTTPRoute/default/app: closed for forbidden HTTPRoute/default/app metadata.annotations[konghq.com/plugins]
  kong expressions:
    routes httproute.default.app._.0.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
the answer does not depend on whether the plugin exists: nothing changes
a grant opens it:
  status:
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    KongPlugin/security/auth: no objection
  holds:
    HTTPRoute/default/app: gone
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins key-auth on httproute.default.app._.0.0: {config: {}}
    routes httproute.default.app._.0.0: gone
    plugins request-termination on httproute.default.app._.0.0: gone
revoking the grant closes it at once:
  status:
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False RefNotPermitted | metadata.annotations[konghq.com/plugins] - no ReferenceGrant allows the use of KongPlugin security/auth
      - Programmed=False Invalid | Its valid matches answer 500 - metadata.annotations[konghq.com/plugins] - no ReferenceGrant allows the use of KongPlugin security/auth
    KongPlugin/security/auth: gone
  holds:
    HTTPRoute/default/app: closed for forbidden HTTPRoute/default/app metadata.annotations[konghq.com/plugins]
  kong expressions:
    routes httproute.default.app._.0.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    plugins key-auth on httproute.default.app._.0.0: gone
