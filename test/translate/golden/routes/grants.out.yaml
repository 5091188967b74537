without a grant:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/team/app on edge:
      - Accepted
      - ResolvedRefs=False RefNotPermitted | spec.rules[0].backendRefs[0] - no ReferenceGrant allows the use of Service default/shared
  warnings:
    HTTPRoute/team/app:
      - invalid HTTPRoute/team/app spec.rules[0].backendRefs[0] | no ReferenceGrant allows the use of Service default/shared
  kong expressions:
    routes httproute.team.app._.0.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    plugins request-termination on httproute.team.app._.0.0: {config: {status_code: 500}}
the answer does not depend on whether the Service exists: nothing changes
a grant for another kind does not help: nothing changes
a grant lets traffic through:
  status:
    HTTPRoute/team/app on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/team/app: gone
  kong expressions:
    services httproute.team.app.0: {host: shared.default.80.svc}
    routes httproute.team.app._.0.0 to httproute.team.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams shared.default.80.svc: {}
    routes httproute.team.app._.0.0: gone
    plugins request-termination on httproute.team.app._.0.0: gone
a broken edit keeps the earlier version:
  status:
    HTTPRoute/team/app on edge:
      - ResolvedRefs
      - Accepted=True Accepted at generation 1
      - Programmed=False Retained | An earlier version is served instead - spec.rules[0].timeouts.request - "soon" is not a duration such as 1m30s
  holds:
    HTTPRoute/team/app: retained for invalid HTTPRoute/team/app spec.rules[0].timeouts.request (rule 0)
which loses its backend with the grant:
  kong expressions:
    routes httproute.team.app._.0.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    plugins request-termination on httproute.team.app._.0.0: {config: {status_code: 500}}
    services httproute.team.app.0: gone
    routes httproute.team.app._.0.0 to httproute.team.app.0: gone
    upstreams shared.default.80.svc: gone
