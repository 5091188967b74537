the narrower of each pair is served, and a wildcard never covers the bare name:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 3 attached
    HTTPRoute/default/apart on edge:
      - ResolvedRefs
      - Accepted=False NoMatchingListenerHostname | No listener has a hostname in common with the route
      - Programmed=False NotAccepted | The Gateway does not accept the route
    HTTPRoute/default/mixed on edge: Accepted, ResolvedRefs
    HTTPRoute/default/unset on edge: Accepted, ResolvedRefs
    HTTPRoute/default/wider on edge: Accepted, ResolvedRefs
  kong traditional:
    services httproute.default.unset.0: {host: web.default.80.svc}
    services httproute.default.wider.0: {host: web.default.80.svc}
    services httproute.default.mixed.0: {host: web.default.80.svc}
    routes httproute.default.unset.0.0 to httproute.default.unset.0: {hosts: ['*.a.test'], paths: ['~/unset$(?:0-0-0){0}', /unset/]}
    routes httproute.default.wider.0.0 to httproute.default.wider.0: {hosts: ['*.a.test'], paths: ['~/wider$(?:0-0-0){0}', /wider/]}
    routes httproute.default.mixed.0.0 to httproute.default.mixed.0: {hosts: [x.y.a.test], paths: [/, ~/wider$, /wider/, ~/unset$, /unset/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
a matching listener brings a route in without an edit:
  status:
    Gateway/default/edge listener bare: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 4 attached
    HTTPRoute/default/apart on edge: Accepted, ResolvedRefs
  kong traditional:
    routes httproute.default.unset.0.0~9cf1bba0 to httproute.default.unset.0: {hosts: [a.test], paths: [~/unset$, /unset/]}
    routes httproute.default.wider.0.0~9cf1bba0 to httproute.default.wider.0: {hosts: [a.test], paths: [~/wider$, /wider/]}
    routes httproute.default.mixed.0.0 to httproute.default.mixed.0: {hosts: [a.test, x.y.a.test], paths: [/]}
    routes httproute.default.mixed.0.0~68a164c2 to httproute.default.mixed.0: {hosts: [x.y.a.test], paths: [~/wider$, /wider/, ~/unset$, /unset/]}
