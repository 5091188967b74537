without a grant:
  status:
    Gateway/default/edge:
      - Accepted=True ListenersNotValid | Listeners that do not work - https
      - ResolvedRefs=False ListenersNotResolved | Listeners with unresolved references - https
      - Programmed=False Invalid | No listener works
    Gateway/default/edge listener https:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False RefNotPermitted | No ReferenceGrant allows the use of Secret vault/cert
      - Programmed=False Invalid | No ReferenceGrant allows the use of Secret vault/cert
the answer does not depend on whether the Secret exists: nothing changes
a grant for another name does not help: nothing changes
a grant for this name does:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener https: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
  kong expressions:
    certificates cert: {cert: (pem), key: (pem)}
    snis * on cert: {}
revoking it takes the certificate away:
  status:
    Gateway/default/edge:
      - Accepted=True ListenersNotValid | Listeners that do not work - https
      - ResolvedRefs=False ListenersNotResolved | Listeners with unresolved references - https
      - Programmed=False Invalid | No listener works
    Gateway/default/edge listener https:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False RefNotPermitted | No ReferenceGrant allows the use of Secret vault/cert
      - Programmed=False Invalid | No ReferenceGrant allows the use of Secret vault/cert
  kong expressions:
    certificates cert: gone
    snis * on cert: gone
