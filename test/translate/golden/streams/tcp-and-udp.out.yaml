routes match Kong's own port, and a UDP backend has an upstream of its own:
  status:
    Gateway/default/edge:
      - ResolvedRefs, IPAddress 127.0.0.2, IPAddress 127.0.0.3
      - Accepted=True ListenersNotValid | Listeners that do not work - unpublished
    Gateway/default/edge listener db: Accepted, ResolvedRefs, TCPRoute, 1 attached
    Gateway/default/edge listener dns-tcp: Accepted, ResolvedRefs, TCPRoute, 1 attached
    Gateway/default/edge listener dns-udp: Accepted, ResolvedRefs, UDPRoute, 1 attached
    Gateway/default/edge listener unpublished:
      - ResolvedRefs, UDPRoute, 0 attached
      - Accepted=False PortUnavailable | The Service in front of Kong has no UDP port 5432
      - Programmed=False Invalid | The Service in front of Kong has no UDP port 5432
    TCPRoute/default/db on edge.db: Accepted, ResolvedRefs
    TCPRoute/default/dns on edge.53: Accepted, ResolvedRefs
    UDPRoute/default/dns on edge.53: Accepted, ResolvedRefs
  kong expressions:
    services udproute.default.dns.0: {host: dns.default.53.udp.svc, port: 53, protocol: udp}
    services tcproute.default.dns.0: {host: dns.default.53.svc, port: 53, protocol: tcp}
    services tcproute.default.db.0: {host: db-fdb4ce11af9a31cd.default.split, protocol: tcp}
    routes udproute.default.dns.0.0 to udproute.default.dns.0: {protocols: [udp], expression: ((net.dst.port == 53) || (net.dst.port == 9054)), priority: 1, strip_path: true, preserve_host: false}
    routes tcproute.default.dns.0.0 to tcproute.default.dns.0: {protocols: [tcp], expression: ((net.dst.port == 53) || (net.dst.port == 9053)), priority: 1, strip_path: true, preserve_host: false}
    routes tcproute.default.db.0.0 to tcproute.default.db.0: {protocols: [tcp], expression: ((net.dst.port == 5432) || (net.dst.port == 9000)), priority: 1, strip_path: true, preserve_host: false}
    upstreams dns.default.53.udp.svc: {}
    upstreams db-fdb4ce11af9a31cd.default.split: {}
    upstreams dns.default.53.svc: {}
    targets 127.0.0.31:2053 on dns.default.53.udp.svc: {}
    targets 127.0.0.11:8080 on db-fdb4ce11af9a31cd.default.split: {weight: 6}
    targets 127.0.0.21:8080 on db-fdb4ce11af9a31cd.default.split: {weight: 1}
    targets 127.0.0.22:8080 on db-fdb4ce11af9a31cd.default.split: {weight: 1}
    targets 127.0.0.31:1053 on dns.default.53.svc: {}
  kong traditional:
    services udproute.default.dns.0: {host: dns.default.53.udp.svc, port: 53, protocol: udp}
    services tcproute.default.dns.0: {host: dns.default.53.svc, port: 53, protocol: tcp}
    services tcproute.default.db.0: {host: db-fdb4ce11af9a31cd.default.split, protocol: tcp}
    routes udproute.default.dns.0.0 to udproute.default.dns.0: {protocols: [udp], destinations: [{port: 53}, {port: 9054}], strip_path: true, preserve_host: false}
    routes tcproute.default.dns.0.0 to tcproute.default.dns.0: {protocols: [tcp], destinations: [{port: 53}, {port: 9053}], strip_path: true, preserve_host: false}
    routes tcproute.default.db.0.0 to tcproute.default.db.0: {protocols: [tcp], destinations: [{port: 5432}, {port: 9000}], strip_path: true, preserve_host: false}
    upstreams dns.default.53.udp.svc: {}
    upstreams db-fdb4ce11af9a31cd.default.split: {}
    upstreams dns.default.53.svc: {}
    targets 127.0.0.31:2053 on dns.default.53.udp.svc: {}
    targets 127.0.0.11:8080 on db-fdb4ce11af9a31cd.default.split: {weight: 6}
    targets 127.0.0.21:8080 on db-fdb4ce11af9a31cd.default.split: {weight: 1}
    targets 127.0.0.22:8080 on db-fdb4ce11af9a31cd.default.split: {weight: 1}
    targets 127.0.0.31:1053 on dns.default.53.svc: {}
a newer route on a port is accepted and gets nothing, and a route of the wrong kind is not accepted:
  status:
    Gateway/default/edge listener db: Accepted, ResolvedRefs, TCPRoute, 2 attached
    TCPRoute/default/a-newer on edge.db:
      - Accepted, ResolvedRefs
      - Programmed=False Conflicted | An older route has the same port and hostnames, and gets the traffic
    UDPRoute/default/lost on edge.db:
      - Accepted=False NotAllowedByListeners | No listener allows UDPRoutes of this namespace
      - ResolvedRefs=False BackendNotFound | spec.rules[0].backendRefs[0] - Service default/web has no UDP port 80
      - Programmed=False NotAccepted | The Gateway does not accept the route
  warnings:
    UDPRoute/default/lost:
      - invalid UDPRoute/default/lost spec.rules[0].backendRefs[0] | Service default/web has no UDP port 80
it takes over when the older goes:
  status:
    Gateway/default/edge listener db: Accepted, ResolvedRefs, TCPRoute, 1 attached
    TCPRoute/default/a-newer on edge.db: Accepted, ResolvedRefs
    TCPRoute/default/db on edge.db: gone
  kong expressions:
    services tcproute.default.a-newer.0: {host: api.default.80.svc, protocol: tcp}
    routes tcproute.default.a-newer.0.0 to tcproute.default.a-newer.0: {protocols: [tcp], expression: ((net.dst.port == 5432) || (net.dst.port == 9000)), priority: 1, strip_path: true, preserve_host: false}
    upstreams api.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
    services tcproute.default.db.0: gone
    routes tcproute.default.db.0.0 to tcproute.default.db.0: gone
    upstreams db-fdb4ce11af9a31cd.default.split: gone
    targets 127.0.0.11:8080 on db-fdb4ce11af9a31cd.default.split: gone
    targets 127.0.0.21:8080 on db-fdb4ce11af9a31cd.default.split: gone
    targets 127.0.0.22:8080 on db-fdb4ce11af9a31cd.default.split: gone
  kong traditional:
    services tcproute.default.a-newer.0: {host: api.default.80.svc, protocol: tcp}
    routes tcproute.default.a-newer.0.0 to tcproute.default.a-newer.0: {protocols: [tcp], destinations: [{port: 5432}, {port: 9000}], strip_path: true, preserve_host: false}
    upstreams api.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
    services tcproute.default.db.0: gone
    routes tcproute.default.db.0.0 to tcproute.default.db.0: gone
    upstreams db-fdb4ce11af9a31cd.default.split: gone
    targets 127.0.0.11:8080 on db-fdb4ce11af9a31cd.default.split: gone
    targets 127.0.0.21:8080 on db-fdb4ce11af9a31cd.default.split: gone
    targets 127.0.0.22:8080 on db-fdb4ce11af9a31cd.default.split: gone
a second rule is invalid, so the earlier version serves:
  status:
    TCPRoute/default/a-newer on edge.db:
      - ResolvedRefs
      - Accepted=True Accepted at generation 1
      - Programmed=False Retained | An earlier version is served instead - spec.rules[1].backendRefs - only the first rule gets connections - list the backends there
      - PartiallyInvalid=True UnsupportedValue | Fall Back to generation 1 - spec.rules[1].backendRefs - only the first rule gets connections - list the backends there
  holds:
    TCPRoute/default/a-newer: retained for invalid TCPRoute/default/a-newer spec.rules[1].backendRefs (rule 1)
TCP and UDP cannot lead to one port of Kong's:
  status:
    Gateway/default/edge:
      - ResolvedRefs, IPAddress 127.0.0.2, IPAddress 127.0.0.3
      - Accepted=True ListenersNotValid | Listeners that do not work - dns-udp, unpublished
    Gateway/default/edge listener dns-udp:
      - ResolvedRefs, UDPRoute, 1 attached
      - Accepted=False PortUnavailable | Kong's router confuses TCP and UDP on one port - give this listener another targetPort in the Service
      - Programmed=False Invalid | Kong's router confuses TCP and UDP on one port - give this listener another targetPort in the Service
    UDPRoute/default/dns on edge.53:
      - Accepted, ResolvedRefs
      - Programmed=False NoServingListener | None of its listeners is served - see the Gateway's status
  kong expressions:
    services udproute.default.dns.0: gone
    routes udproute.default.dns.0.0 to udproute.default.dns.0: gone
    upstreams dns.default.53.udp.svc: gone
    targets 127.0.0.31:2053 on dns.default.53.udp.svc: gone
  kong traditional:
    services udproute.default.dns.0: gone
    routes udproute.default.dns.0.0 to udproute.default.dns.0: gone
    upstreams dns.default.53.udp.svc: gone
    targets 127.0.0.31:2053 on dns.default.53.udp.svc: gone
