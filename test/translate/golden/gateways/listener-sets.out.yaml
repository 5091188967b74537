a Gateway admits none by default:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener wild: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/shop on shop:
      - ResolvedRefs
      - Accepted=False NoMatchingParent | The ListenerSet is not attached to its Gateway
      - Programmed=False NotAccepted | The Gateway does not accept the route
    HTTPRoute/default/wide on edge: Accepted, ResolvedRefs
    ListenerSet/default/shop:
      - Accepted=False NotAllowed | The Gateway's allowedListeners does not admit ListenerSets of this namespace
      - Programmed=False NotAllowed | The Gateway's allowedListeners does not admit ListenerSets of this namespace
  kong expressions:
    services httproute.default.wide.0: {host: web.default.80.svc}
    routes httproute.default.wide._.test.0.0 to httproute.default.wide.0: {expression: lower(http.host) =^ ".test" && http.path ^= "/" && net.protocol == "http", priority: 320966655}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
once admitted, its listener takes its name from the Gateway's wider one:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs, 1 sets
    HTTPRoute/default/shop on shop: Accepted, ResolvedRefs
    ListenerSet/default/shop: Accepted
    ListenerSet/default/shop listener shop: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
  kong expressions:
    services httproute.default.shop.0: {host: api.default.80.svc}
    routes httproute.default.shop.shop.test.0.0 to httproute.default.shop.0: {expression: lower(http.host) == "shop.test" && http.path ^= "/" && net.protocol == "http", priority: 1981911039}
    routes httproute.default.wide._.test.0.0 to httproute.default.wide.0: {expression: lower(http.host) =^ ".test" && http.path ^= "/" && net.protocol == "http" && !(lower(http.host) == "shop.test"), priority: 320966655}
    upstreams api.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
the Gateway wins a clash, then the older set, and a grant to Gateways is not one to sets:
  status:
    ListenerSet/team/late:
      - Accepted=False ListenersNotValid | Listeners that do not work - wild, shop, tcp, https
      - Programmed=False ListenersNotValid | Listeners that do not work - wild, shop, tcp, https
    ListenerSet/team/late listener wild:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False HostnameConflict | An earlier listener of the Gateway has the same port and hostname
      - Programmed=False HostnameConflict | An earlier listener of the Gateway has the same port and hostname
      - Conflicted=True HostnameConflict | An earlier listener of the Gateway has the same port and hostname
    ListenerSet/team/late listener shop:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False HostnameConflict | An earlier listener of the Gateway has the same port and hostname
      - Programmed=False HostnameConflict | An earlier listener of the Gateway has the same port and hostname
      - Conflicted=True HostnameConflict | An earlier listener of the Gateway has the same port and hostname
    ListenerSet/team/late listener tcp:
      - ResolvedRefs, TCPRoute, 0 attached
      - Accepted=False ProtocolConflict | An earlier listener of the Gateway uses port 80 for another protocol
      - Programmed=False ProtocolConflict | An earlier listener of the Gateway uses port 80 for another protocol
      - Conflicted=True ProtocolConflict | An earlier listener of the Gateway uses port 80 for another protocol
    ListenerSet/team/late listener https:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False RefNotPermitted | No ReferenceGrant allows the use of Secret default/cert
      - Programmed=False Invalid | No ReferenceGrant allows the use of Secret default/cert
the Gateway's demand for client certificates covers its sets:
  status:
    ListenerSet/team/late listener https:
      - HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False UnsupportedValue | Client certificates cannot be validated (spec.tls.frontend), so the listener is not served - install this version's companion plugin on every Kong node
      - ResolvedRefs=False RefNotPermitted | No ReferenceGrant allows the use of Secret default/cert
      - Programmed=False Invalid | Client certificates cannot be validated (spec.tls.frontend), so the listener is not served - install this version's companion plugin on every Kong node
an unreadable edit leaves the earlier version serving:
  status:
    ListenerSet/default/shop:
      - Accepted=True Accepted at generation 1
      - Programmed=False Retained | An earlier version is served instead - spec.parentRef - expected object, received number; spec.listeners - expected array, received number
    ListenerSet/team/late: gone
    ListenerSet/team/late listener wild: gone
    ListenerSet/team/late listener shop: gone
    ListenerSet/team/late listener tcp: gone
    ListenerSet/team/late listener https: gone
  holds:
    ListenerSet/default/shop: retained for invalid ListenerSet/default/shop
admission that is taken back ends at once, even by an edit that is itself refused:
  status:
    Gateway/default/edge:
      - ResolvedRefs
      - Accepted=True Accepted at generation 3
      - Programmed=False Retained | An earlier version is served instead - spec.infrastructure.parametersRef - only a Gateway of a provisioned class takes parameters
    HTTPRoute/default/shop on shop:
      - ResolvedRefs
      - Accepted=False NoMatchingParent | The ListenerSet is not attached to its Gateway
      - Programmed=False NotAccepted | The Gateway does not accept the route
    ListenerSet/default/shop:
      - Accepted=False NotAllowed | The Gateway's allowedListeners does not admit ListenerSets of this namespace
      - Programmed=False NotAllowed | The Gateway's allowedListeners does not admit ListenerSets of this namespace
    ListenerSet/default/shop listener shop: gone
  holds:
    Gateway/default/edge: retained for invalid Gateway/default/edge spec.infrastructure.parametersRef
  kong expressions:
    routes httproute.default.wide._.test.0.0 to httproute.default.wide.0: {expression: lower(http.host) =^ ".test" && http.path ^= "/" && net.protocol == "http", priority: 320966655}
    services httproute.default.shop.0: gone
    routes httproute.default.shop.shop.test.0.0 to httproute.default.shop.0: gone
    upstreams api.default.80.svc: gone
    targets 127.0.0.21:8080 on api.default.80.svc: gone
    targets 127.0.0.22:8080 on api.default.80.svc: gone
