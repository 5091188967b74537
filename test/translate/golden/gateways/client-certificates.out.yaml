an HTTPS listener serves:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener https: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "https", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    certificates cert: {cert: (pem), key: (pem)}
    snis * on cert: {}
once it asks for client certificates it is not served at all:
  status:
    Gateway/default/edge:
      - ResolvedRefs
      - Accepted=False ListenersNotValid | Listeners that do not work - https
      - Programmed=False Invalid | No listener works
      - InsecureFrontendValidationMode=True ConfigurationChanged | spec.tls.frontend has the mode AllowInsecureFallback
    Gateway/default/edge listener https:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - Accepted=False UnsupportedValue | Client certificates cannot be validated (spec.tls.frontend), so the listener is not served - install this version's companion plugin on every Kong node
      - Programmed=False Invalid | Client certificates cannot be validated (spec.tls.frontend), so the listener is not served - install this version's companion plugin on every Kong node
    HTTPRoute/default/app on edge:
      - Accepted, ResolvedRefs
      - Programmed=False NoServingListener | None of its listeners is served - see the Gateway's status
  kong expressions:
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    certificates cert: gone
    snis * on cert: gone
