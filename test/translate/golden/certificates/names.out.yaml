overlapping names on one port:
  status:
    Gateway/default/edge:
      - Accepted
      - ResolvedRefs=False ListenersNotResolved | Listeners with unresolved references - exact
    Gateway/default/edge listener wild:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - OverlappingTLSConfig=True OverlappingHostnames | Its hostname overlaps that of exact, so a client may reuse one connection for both
    Gateway/default/edge listener exact:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False InvalidCertificateRef | Secret default/spare does not exist
      - OverlappingTLSConfig=True OverlappingHostnames | Its hostname overlaps that of wild, so a client may reuse one connection for both
  warnings:
    Gateway/default/edge:
      - invalid Secret/default/spare | Secret default/spare does not exist
  kong expressions:
    routes gateway.default.edge~wild.misdirected: {expression: lower(http.host) =^ ".a.test" && !(lower(http.host) == "x.a.test") && tls.sni != "" && !(lower(tls.sni) =^ ".a.test" && !(lower(tls.sni) == "x.a.test")), priority: 2147483646}
    routes gateway.default.edge~exact.misdirected: {expression: lower(http.host) == "x.a.test" && tls.sni != "" && !(lower(tls.sni) == "x.a.test"), priority: 2147483646}
    certificates cert: {cert: (pem), key: (pem)}
    snis *.a.test on cert: {}
    snis x.a.test on cert: {}
    plugins request-termination on gateway.default.edge~wild.misdirected: {config: {status_code: 421, message: Misdirected request}}
    plugins request-termination on gateway.default.edge~exact.misdirected: {config: {status_code: 421, message: Misdirected request}}
the older Gateway keeps a name that two have different certificates for:
  status:
    Gateway/default/edge listener wild:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - OverlappingTLSConfig=True OverlappingHostnames | Its hostname overlaps that of exact, so a client may reuse one connection for both
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTPS listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
    Gateway/default/edge listener exact:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False InvalidCertificateRef | Secret default/spare does not exist
      - OverlappingTLSConfig=True OverlappingHostnames | Its hostname overlaps that of wild, so a client may reuse one connection for both
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTPS listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
    Gateway/team/late:
      - ResolvedRefs
      - Accepted=True ListenersNotValid | Listeners that do not work - https
      - Programmed=False Invalid | No listener works
    Gateway/team/late listener https:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Programmed=False Invalid | An older listener has another certificate for this hostname, and Kong picks certificates by name alone
      - Conflicted=True HostnameConflict | An older listener has another certificate for this hostname, and Kong picks certificates by name alone
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTPS listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
  kong expressions:
    routes gateway.default.edge~wild.misdirected: {expression: lower(http.host) =^ ".a.test" && !(lower(http.host) == "x.a.test") && tls.sni != "" && !(lower(tls.sni) =^ ".a.test" && !(lower(tls.sni) == "x.a.test")) && net.dst.port != 8443, priority: 2147483646}
    routes gateway.default.edge~exact.misdirected: {expression: lower(http.host) == "x.a.test" && tls.sni != "" && !(lower(tls.sni) == "x.a.test") && net.dst.port != 8443, priority: 2147483646}
a copy of the same certificate is no conflict:
  status:
    Gateway/team/late: Accepted, ResolvedRefs
    Gateway/team/late listener https:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTPS listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
deleting the winner promotes the other:
  status:
    Gateway/team/late listener https: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    Gateway/default/edge: gone
    Gateway/default/edge listener wild: gone
    Gateway/default/edge listener exact: gone
  warnings:
    Gateway/default/edge: gone
  kong expressions:
    routes gateway.default.edge~wild.misdirected: gone
    routes gateway.default.edge~exact.misdirected: gone
    snis *.a.test on cert: gone
    plugins request-termination on gateway.default.edge~wild.misdirected: gone
    plugins request-termination on gateway.default.edge~exact.misdirected: gone
