passthrough and termination share a port, and only expressions can rank wildcards:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener pass: Accepted, ResolvedRefs, TLSRoute, 1 attached
    Gateway/default/edge listener end: Accepted, ResolvedRefs, TLSRoute, 1 attached
    TLSRoute/default/named on edge: Accepted, ResolvedRefs
    TLSRoute/default/rest on edge.pass:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0] - match 0 is dropped - this router needs a hostname without a wildcard; name each one, or run Kong with router_flavor=expressions
      - Programmed=False Invalid | spec.rules[0] - match 0 is dropped - this router needs a hostname without a wildcard; name each one, or run Kong with router_flavor=expressions
  warnings:
    TLSRoute/default/rest:
      - invalid TLSRoute/default/rest spec.rules[0] (rule 0) | match 0 is dropped - this router needs a hostname without a wildcard; name each one, or run Kong with router_flavor=expressions
  kong expressions:
    services tlsroute.default.rest.0: {host: api.default.80.svc, protocol: tcp}
    services tlsroute.default.named.0: {host: web.default.80.svc, protocol: tcp}
    routes tlsroute.default.rest.0.0 to tlsroute.default.rest.0: {protocols: [tls_passthrough], expression: net.dst.port == 8443 && lower(tls.sni) =^ ".test" && !(lower(tls.sni) == "end.test"), priority: 129, strip_path: true, preserve_host: false}
    routes tlsroute.default.named.0.0 to tlsroute.default.named.0: {protocols: [tls_passthrough], expression: net.dst.port == 8443 && ((lower(tls.sni) == "a.test") || (lower(tls.sni) == "b.test")), priority: 257, strip_path: true, preserve_host: false}
    routes tlsroute.default.named.0.0~07d9b990 to tlsroute.default.named.0: {protocols: [tls], expression: net.dst.port == 8443 && lower(tls.sni) == "end.test", priority: 257, strip_path: true, preserve_host: false}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
    certificates cert: {cert: (pem), key: (pem)}
    snis end.test on cert: {}
  kong traditional_compatible:
    services tlsroute.default.named.0: {host: web.default.80.svc, protocol: tcp}
    routes tlsroute.default.named.0.0 to tlsroute.default.named.0: {protocols: [tls_passthrough], destinations: [{port: 8443}], snis: [a.test, b.test], strip_path: true, preserve_host: false}
    routes tlsroute.default.named.0.0~07d9b990 to tlsroute.default.named.0: {protocols: [tls], destinations: [{port: 8443}], snis: [end.test], strip_path: true, preserve_host: false}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
    certificates cert: {cert: (pem), key: (pem)}
    snis end.test on cert: {}
a newer route keeps the names that no older one has:
  status:
    Gateway/default/edge listener pass: Accepted, ResolvedRefs, TLSRoute, 2 attached
    TLSRoute/default/late on edge: Accepted, ResolvedRefs
  kong expressions:
    services tlsroute.default.late.0: {host: api.default.80.svc, protocol: tcp}
    routes tlsroute.default.late.0.0 to tlsroute.default.late.0: {protocols: [tls_passthrough], expression: net.dst.port == 8443 && lower(tls.sni) == "c.test", priority: 257, strip_path: true, preserve_host: false}
  kong traditional_compatible:
    services tlsroute.default.late.0: {host: api.default.80.svc, protocol: tcp}
    routes tlsroute.default.late.0.0 to tlsroute.default.late.0: {protocols: [tls_passthrough], destinations: [{port: 8443}], snis: [c.test], strip_path: true, preserve_host: false}
HTTPS cannot share the port:
  status:
    Gateway/default/web:
      - ResolvedRefs
      - Accepted=False ListenersNotValid | Listeners that do not work - https
      - Programmed=False Invalid | No listener works
    Gateway/default/web listener https:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False ProtocolConflict | A listener of an older Gateway on the same Kong fleet uses port 8443 for another protocol
      - Programmed=False Invalid | A listener of an older Gateway on the same Kong fleet uses port 8443 for another protocol
      - Conflicted=True ProtocolConflict | A listener of an older Gateway on the same Kong fleet uses port 8443 for another protocol
