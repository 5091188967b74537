no address yet:
  status:
    Gateway/default/edge:
      - Accepted, ResolvedRefs
      - Programmed=False AddressNotAssigned | The Service in front of Kong has no address yet
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
a late address arrives:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs, IPAddress 127.0.0.2, Hostname lb.test
a port that the Service lacks is not served:
  status:
    Gateway/default/edge:
      - ResolvedRefs, IPAddress 127.0.0.2, Hostname lb.test
      - Accepted=True ListenersNotValid | Listeners that do not work - lacking
    Gateway/default/edge listener lacking:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - Accepted=False PortUnavailable | The Service in front of Kong has no TCP port 90
      - Programmed=False Invalid | The Service in front of Kong has no TCP port 90
    HTTPRoute/default/app on edge.lacking:
      - Accepted, ResolvedRefs
      - Programmed=False NoServingListener | None of its listeners is served - see the Gateway's status
what Kong listens on shapes status only:
  status:
    Gateway/default/edge:
      - ResolvedRefs, IPAddress 127.0.0.2, Hostname lb.test
      - Accepted=False ListenersNotValid | Listeners that do not work - unheard, tls-port
      - Programmed=False Invalid | No listener works
    Gateway/default/edge listener unheard:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - Accepted=False PortUnavailable | Kong does not listen for HTTP on port 8001, where port 8080 leads - see its proxy_listen
      - Programmed=False Invalid | Kong does not listen for HTTP on port 8001, where port 8080 leads - see its proxy_listen
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTP listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
    Gateway/default/edge listener tls-port:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False UnsupportedProtocol | Kong does not listen for HTTP on port 8443, where port 81 leads - see its proxy_listen
      - Programmed=False Invalid | Kong does not listen for HTTP on port 8443, where port 81 leads - see its proxy_listen
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTP listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
    HTTPRoute/default/app on edge.unheard: Accepted, ResolvedRefs
    Gateway/default/edge listener http: gone
    Gateway/default/edge listener lacking: gone
    HTTPRoute/default/app on edge.lacking: gone
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http" && net.dst.port != 81 && net.dst.port != 8443, priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins pre-function on httproute.default.app._.0.0: {config: {access: [(lua)]}}
