only classes with our controller name are judged:
  status:
    GatewayClass//kong: Accepted, features GRPCRoute GRPCRouteNamedRouteRule Gateway GatewayHTTPListenerIsolation GatewayPort8080 HTTPRoute HTTPRoute303RedirectStatusCode HTTPRoute307RedirectStatusCode HTTPRoute308RedirectStatusCode HTTPRouteBackendProtocolWebSocket HTTPRouteBackendTimeout HTTPRouteHostRewrite HTTPRouteMethodMatching HTTPRouteNamedRouteRule HTTPRouteParentRefPort HTTPRoutePathRedirect HTTPRoutePathRewrite HTTPRoutePortRedirect HTTPRouteQueryParamMatching HTTPRouteRequestTimeout HTTPRouteResponseHeaderModification HTTPRouteSchemeRedirect ReferenceGrant
parameters are refused:
  status:
    GatewayClass//tuned:
      - features GRPCRoute GRPCRouteNamedRouteRule Gateway GatewayHTTPListenerIsolation GatewayPort8080 HTTPRoute HTTPRoute303RedirectStatusCode HTTPRoute307RedirectStatusCode HTTPRoute308RedirectStatusCode HTTPRouteBackendProtocolWebSocket HTTPRouteBackendTimeout HTTPRouteHostRewrite HTTPRouteMethodMatching HTTPRouteNamedRouteRule HTTPRouteParentRefPort HTTPRoutePathRedirect HTTPRoutePathRewrite HTTPRoutePortRedirect HTTPRouteQueryParamMatching HTTPRouteRequestTimeout HTTPRouteResponseHeaderModification HTTPRouteSchemeRedirect ReferenceGrant
      - Accepted=False InvalidParameters | Lockstep takes no parameters - remove spec.parametersRef. Its Gateways are served without them.
only the chosen Gateway is ours:
  status:
    Gateway/default/chosen: Accepted, ResolvedRefs
    Gateway/default/chosen listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
