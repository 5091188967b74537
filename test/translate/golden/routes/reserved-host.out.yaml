the marker host is never served:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/among on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - spec.hostnames[0] - lockstep.invalid is reserved for Lockstep's own checks
    HTTPRoute/default/only on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | lockstep.invalid is reserved for Lockstep's own checks
      - Programmed=False NotAccepted | The Gateway does not accept the route
  holds:
    HTTPRoute/default/among: closed for invalid HTTPRoute/default/among spec.hostnames[0]
  kong expressions:
    routes httproute.default.among.a.test.0.0: {expression: lower(http.host) == "a.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    plugins request-termination on httproute.default.among.a.test.0.0: {config: {status_code: 500}}
