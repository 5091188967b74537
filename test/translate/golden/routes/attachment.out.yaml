listeners choose by namespace and kind:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener same: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    Gateway/default/edge listener selected: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    Gateway/default/edge listener grpc: Accepted, ResolvedRefs, GRPCRoute, 0 attached
    HTTPRoute/blue/app on edge: Accepted, ResolvedRefs
    HTTPRoute/default/local on edge: Accepted, ResolvedRefs
    HTTPRoute/red/app on edge:
      - ResolvedRefs
      - Accepted=False NotAllowedByListeners | No listener allows HTTPRoutes of this namespace
      - Programmed=False NotAccepted | The Gateway does not accept the route
sectionName and port must both fit, and a listener counts a route once:
  status:
    HTTPRoute/default/local on edge.same: Accepted, ResolvedRefs
    HTTPRoute/default/local on edge.80: Accepted, ResolvedRefs
    HTTPRoute/default/local on edge.same.81:
      - ResolvedRefs
      - Accepted=False NoMatchingParent | No listener has this sectionName and port
      - Programmed=False NotAccepted | The Gateway does not accept the route
    HTTPRoute/default/local on edge.later:
      - ResolvedRefs
      - Accepted=False NoMatchingParent | No listener has this sectionName and port
      - Programmed=False NotAccepted | The Gateway does not accept the route
    HTTPRoute/default/local on edge: gone
a label on the namespace lets a route in:
  status:
    Gateway/default/edge listener selected: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
    HTTPRoute/red/app on edge: Accepted, ResolvedRefs
dropped parents lose their entries, and counts go back to 0:
  status:
    Gateway/default/edge listener same: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    Gateway/default/edge listener selected: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    HTTPRoute/blue/app on edge: gone
    HTTPRoute/default/local on edge.same: gone
    HTTPRoute/default/local on edge.80: gone
    HTTPRoute/default/local on edge.same.81: gone
    HTTPRoute/default/local on edge.later: gone
    HTTPRoute/red/app on edge: gone
