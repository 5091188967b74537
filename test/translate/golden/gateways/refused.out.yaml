parameters:
  status:
    Gateway/default/edge:
      - ResolvedRefs
      - Accepted=False InvalidParameters | spec.infrastructure.parametersRef - only a Gateway of a provisioned class takes parameters
      - Programmed=False Invalid | It is not served - spec.infrastructure.parametersRef - only a Gateway of a provisioned class takes parameters
    Gateway/default/edge listener http:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - Programmed=False Invalid | The Gateway is not served
    HTTPRoute/default/app on edge:
      - Accepted, ResolvedRefs
      - Programmed=False NoServingListener | None of its listeners is served - see the Gateway's status
  holds:
    Gateway/default/edge: closed for invalid Gateway/default/edge spec.infrastructure.parametersRef
an address of an unknown type:
  status:
    Gateway/default/edge:
      - ResolvedRefs
      - Accepted=False UnsupportedAddress | spec.addresses - the type must be IPAddress or Hostname
      - Programmed=False Invalid | It is not served - spec.addresses - the type must be IPAddress or Hostname
  holds:
    Gateway/default/edge: closed for invalid Gateway/default/edge spec.addresses
an address that the fleet lacks:
  status:
    Gateway/default/edge:
      - Accepted, ResolvedRefs
      - Programmed=False AddressNotUsable | Addresses cannot be requested - the Gateway is served on those of the fleet's Service
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  holds:
    Gateway/default/edge: gone
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
an empty address:
  status:
    Gateway/default/edge:
      - Accepted, ResolvedRefs
      - Programmed=False AddressNotAssigned | The fleet has no address of the type IPAddress
a client certificate for backends:
  status:
    Gateway/default/edge:
      - Accepted
      - ResolvedRefs=False InvalidClientCertificateRef | Secret default/client does not exist
the same from another namespace:
  status:
    Gateway/default/edge:
      - Accepted
      - ResolvedRefs=False RefNotPermitted | No ReferenceGrant allows the use of Secret vault/client
a broken edit keeps the earlier version:
  status:
    Gateway/default/edge:
      - Accepted=True Accepted at generation 6
      - ResolvedRefs=False RefNotPermitted | No ReferenceGrant allows the use of Secret vault/client
      - Programmed=False Retained | An earlier version is served instead - spec.infrastructure.parametersRef - only a Gateway of a provisioned class takes parameters
  holds:
    Gateway/default/edge: retained for invalid Gateway/default/edge spec.infrastructure.parametersRef
