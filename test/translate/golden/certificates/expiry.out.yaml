a certificate serves:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
    Gateway/default/edge listener https: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
  kong expressions:
    certificates cert: {cert: (pem), key: (pem)}
    snis * on cert: {}
it stays once it has expired, with a warning:
  warnings:
    Gateway/default/edge:
      - invalid Secret/default/cert | the certificate expired at 2026-01-01T01:00:00.000Z, and is still served
