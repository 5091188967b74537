only the listeners that use a bad Secret are affected:
  status:
    Gateway/default/edge:
      - Accepted=True ListenersNotValid | Listeners that do not work - mismatched, empty, absent, wrong-kind, bare
      - ResolvedRefs=False ListenersNotResolved | Listeners with unresolved references - mismatched, empty, absent, wrong-kind, bare
    Gateway/default/edge listener good: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    Gateway/default/edge listener mismatched:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False InvalidCertificateRef | Secret default/mismatched - data - tls.key does not match the first certificate in tls.crt
      - Programmed=False Invalid | Secret default/mismatched - data - tls.key does not match the first certificate in tls.crt
    Gateway/default/edge listener empty:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False InvalidCertificateRef | Secret default/empty - data - needs tls.crt and tls.key
      - Programmed=False Invalid | Secret default/empty - data - needs tls.crt and tls.key
    Gateway/default/edge listener absent:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False InvalidCertificateRef | Secret default/absent does not exist
      - Programmed=False Invalid | Secret default/absent does not exist
    Gateway/default/edge listener wrong-kind:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False InvalidCertificateRef | A certificate must be a Secret of the core group
      - Programmed=False Invalid | A certificate must be a Secret of the core group
    Gateway/default/edge listener bare:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False InvalidCertificateRef | A listener that terminates TLS needs a certificate in tls.certificateRefs
      - Programmed=False Invalid | A listener that terminates TLS needs a certificate in tls.certificateRefs
  warnings:
    Gateway/default/edge:
      - invalid Secret/default/mismatched data | tls.key does not match the first certificate in tls.crt
      - invalid Secret/default/empty data | needs tls.crt and tls.key
      - invalid Secret/default/absent | Secret default/absent does not exist
  holds:
    Secret/default/empty: closed for invalid Secret/default/empty data
    Secret/default/mismatched: closed for invalid Secret/default/mismatched data
  kong expressions:
    routes gateway.default.edge~good.misdirected: {expression: lower(http.host) == "good.test" && tls.sni != "" && !(lower(tls.sni) == "good.test"), priority: 2147483646}
    routes gateway.default.edge~mismatched.misdirected: {expression: lower(http.host) == "mismatched.test" && tls.sni != "" && !(lower(tls.sni) == "mismatched.test"), priority: 2147483646}
    routes gateway.default.edge~empty.misdirected: {expression: lower(http.host) == "empty.test" && tls.sni != "" && !(lower(tls.sni) == "empty.test"), priority: 2147483646}
    routes gateway.default.edge~absent.misdirected: {expression: lower(http.host) == "absent.test" && tls.sni != "" && !(lower(tls.sni) == "absent.test"), priority: 2147483646}
    routes gateway.default.edge~wrong-kind.misdirected: {expression: lower(http.host) == "kind.test" && tls.sni != "" && !(lower(tls.sni) == "kind.test"), priority: 2147483646}
    routes gateway.default.edge~bare.misdirected: {expression: lower(http.host) == "bare.test" && tls.sni != "" && !(lower(tls.sni) == "bare.test"), priority: 2147483646}
    certificates good: {cert: (pem), key: (pem)}
    snis good.test on good: {}
    plugins request-termination on gateway.default.edge~good.misdirected: {config: {status_code: 421, message: Misdirected request}}
    plugins request-termination on gateway.default.edge~mismatched.misdirected: {config: {status_code: 421, message: Misdirected request}}
    plugins request-termination on gateway.default.edge~empty.misdirected: {config: {status_code: 421, message: Misdirected request}}
    plugins request-termination on gateway.default.edge~absent.misdirected: {config: {status_code: 421, message: Misdirected request}}
    plugins request-termination on gateway.default.edge~wrong-kind.misdirected: {config: {status_code: 421, message: Misdirected request}}
    plugins request-termination on gateway.default.edge~bare.misdirected: {config: {status_code: 421, message: Misdirected request}}
fixing a Secret restores its listener:
  status:
    Gateway/default/edge:
      - Accepted=True ListenersNotValid | Listeners that do not work - empty, absent, wrong-kind, bare
      - ResolvedRefs=False ListenersNotResolved | Listeners with unresolved references - empty, absent, wrong-kind, bare
    Gateway/default/edge listener mismatched: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
  warnings:
    Gateway/default/edge:
      - invalid Secret/default/empty data | needs tls.crt and tls.key
      - invalid Secret/default/absent | Secret default/absent does not exist
  holds:
    Secret/default/mismatched: gone
  kong expressions:
    certificates mismatched: {cert: (pem), key: (pem)}
    snis mismatched.test on mismatched: {}
a renewal that goes wrong keeps the earlier pair:
  status:
    Gateway/default/edge:
      - Accepted=True ListenersNotValid | Listeners that do not work - empty, absent, wrong-kind, bare
      - ResolvedRefs=False ListenersNotResolved | Listeners with unresolved references - good, empty, absent, wrong-kind, bare
    Gateway/default/edge listener good:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False InvalidCertificateRef | An earlier certificate is served instead - Secret default/good - data - tls.key does not match the first certificate in tls.crt
  warnings:
    Gateway/default/edge:
      - invalid Secret/default/good data | tls.key does not match the first certificate in tls.crt
      - invalid Secret/default/empty data | needs tls.crt and tls.key
      - invalid Secret/default/absent | Secret default/absent does not exist
  holds:
    Secret/default/good: retained for invalid Secret/default/good data
a deleted Secret is not kept:
  status:
    Gateway/default/edge:
      - Accepted=True ListenersNotValid | Listeners that do not work - good, empty, absent, wrong-kind, bare
      - ResolvedRefs=False ListenersNotResolved | Listeners with unresolved references - good, empty, absent, wrong-kind, bare
    Gateway/default/edge listener good:
      - Accepted, HTTPRoute+GRPCRoute, 0 attached
      - ResolvedRefs=False InvalidCertificateRef | Secret default/good does not exist
      - Programmed=False Invalid | Secret default/good does not exist
  warnings:
    Gateway/default/edge:
      - invalid Secret/default/good | Secret default/good does not exist
      - invalid Secret/default/empty data | needs tls.crt and tls.key
      - invalid Secret/default/absent | Secret default/absent does not exist
  holds:
    Secret/default/good: gone
  kong expressions:
    certificates good: gone
    snis good.test on good: gone
