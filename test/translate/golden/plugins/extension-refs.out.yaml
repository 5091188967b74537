an unresolved ExtensionRef closes its own rule:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False InvalidKind | spec.rules[1].filters - an ExtensionRef must be a KongPlugin of the group configuration.konghq.com
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[1].filters - an ExtensionRef must be a KongPlugin of the group configuration.konghq.com
      - PartiallyInvalid=True UnsupportedValue | Dropped Rule 1 - spec.rules[1].filters - an ExtensionRef must be a KongPlugin of the group configuration.konghq.com
  holds:
    HTTPRoute/default/app: closed for invalid HTTPRoute/default/app spec.rules[1].filters (rule 1)
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: ((http.path == "/good") || (http.path ^= "/good/")) && net.protocol == "http", priority: 19345407}
    routes httproute.default.app._.1.0: {expression: ((http.path == "/foreign") || (http.path ^= "/foreign/")) && net.protocol == "http", priority: 19566591}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins request-termination on httproute.default.app._.1.0: {config: {status_code: 500}}
