with overlapping hostnames only the older is accepted:
  status:
    GRPCRoute/default/apart on edge: Accepted, ResolvedRefs
    GRPCRoute/default/late on edge:
      - ResolvedRefs
      - Accepted=False HostnameConflict | HTTPRoute default/old already has one of these hostnames on the listener. A route without hostnames has them all
      - Programmed=False NotAccepted | The Gateway does not accept the route
    GRPCRoute/default/old on edge: Accepted, ResolvedRefs
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 3 attached
    HTTPRoute/default/late on edge:
      - ResolvedRefs
      - Accepted=False HostnameConflict | GRPCRoute default/old already has one of these hostnames on the listener. A route without hostnames has them all
      - Programmed=False NotAccepted | The Gateway does not accept the route
    HTTPRoute/default/old on edge: Accepted, ResolvedRefs
a refused route blocks nobody:
  status:
    GRPCRoute/default/later on edge: Accepted, ResolvedRefs
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 5 attached
    HTTPRoute/default/late on edge:
      - ResolvedRefs
      - Accepted=False HostnameConflict | GRPCRoute default/later already has one of these hostnames on the listener. A route without hostnames has them all
      - Programmed=False NotAccepted | The Gateway does not accept the route
    HTTPRoute/default/later on edge: Accepted, ResolvedRefs
deleting the winners promotes the next oldest:
  status:
    GRPCRoute/default/late on edge: Accepted, ResolvedRefs
    GRPCRoute/default/later on edge:
      - ResolvedRefs
      - Accepted=False HostnameConflict | HTTPRoute default/late already has one of these hostnames on the listener. A route without hostnames has them all
      - Programmed=False NotAccepted | The Gateway does not accept the route
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 3 attached
    HTTPRoute/default/late on edge: Accepted, ResolvedRefs
    HTTPRoute/default/later on edge:
      - ResolvedRefs
      - Accepted=False HostnameConflict | GRPCRoute default/late already has one of these hostnames on the listener. A route without hostnames has them all
      - Programmed=False NotAccepted | The Gateway does not accept the route
    GRPCRoute/default/old on edge: gone
    HTTPRoute/default/old on edge: gone
