overlapping names on one port:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener wild:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - OverlappingTLSConfig=True OverlappingHostnames | Its hostname overlaps that of exact, so a client may reuse one connection for both
    Gateway/default/edge listener exact:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - OverlappingTLSConfig=True OverlappingHostnames | Its hostname overlaps that of wild, so a client may reuse one connection for both
  warnings:
    Gateway/default/edge:
      - invalid Gateway/default/edge spec.listeners[1].tls.certificateRefs | only the first certificate is served
  kong expressions:
    certificates cert: {cert: (pem), key: (pem)}
    snis *.a.test on cert: {}
    snis x.a.test on cert: {}
the older Gateway keeps a name that two have different certificates for:
  status:
    Gateway/default/edge listener wild:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - OverlappingTLSConfig=True OverlappingHostnames | Its hostname overlaps that of exact, so a client may reuse one connection for both
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTPS listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
    Gateway/default/edge listener exact:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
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
    snis *.a.test on cert: gone
