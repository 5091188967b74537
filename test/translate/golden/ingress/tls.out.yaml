a missing Secret holds back no rule:
  status:
    Ingress/default/shop: no objection
  warnings:
    Ingress/default/shop:
      - invalid Ingress/default/shop spec.tls[0].hosts[2] | "127.0.0.1" is not a valid host name
      - invalid Ingress/default/shop spec.tls[1] | names no hosts, so its certificate is not served
      - invalid Secret/default/shop | Secret default/shop does not exist
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    routes default.shop.web.shop.test.80 to default.web.80: {hosts: [shop.test], paths: [/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
nor does one whose key does not match:
  warnings:
    Ingress/default/shop:
      - invalid Ingress/default/shop spec.tls[0].hosts[2] | "127.0.0.1" is not a valid host name
      - invalid Ingress/default/shop spec.tls[1] | names no hosts, so its certificate is not served
      - invalid Secret/default/shop data | tls.key does not match the first certificate in tls.crt
  holds:
    Secret/default/shop: closed for invalid Secret/default/shop data
it is mended:
  warnings:
    Ingress/default/shop:
      - invalid Ingress/default/shop spec.tls[0].hosts[2] | "127.0.0.1" is not a valid host name
      - invalid Ingress/default/shop spec.tls[1] | names no hosts, so its certificate is not served
  holds:
    Secret/default/shop: gone
  kong traditional:
    certificates shop: {cert: (pem), key: (pem)}
    snis shop.test on shop: {}
    snis *.shop.test on shop: {}
a newer Ingress or Gateway cannot take the name:
  status:
    Gateway/far/rival:
      - ResolvedRefs
      - Accepted=True ListenersNotValid | Listeners that do not work - https
      - Programmed=False Invalid | No listener works
    Gateway/far/rival listener https:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Programmed=False Invalid | An older listener has another certificate for this hostname, and Kong picks certificates by name alone
      - Conflicted=True HostnameConflict | An older listener has another certificate for this hostname, and Kong picks certificates by name alone
    Ingress/far/rival: no objection
  warnings:
    Ingress/far/rival:
      - conflict Ingress/far/rival spec.tls[0].hosts[0] | an older Ingress or Gateway has another certificate for it, and Kong picks certificates by name alone
until the older is deleted:
  status:
    Gateway/far/rival: Accepted, ResolvedRefs
    Gateway/far/rival listener https: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    Ingress/default/shop: gone
  warnings:
    Ingress/default/shop: gone
    Ingress/far/rival: gone
  kong traditional:
    certificates rival: {cert: (pem), key: (pem)}
    snis shop.test on rival: {}
    services default.web.80: gone
    routes default.shop.web.shop.test.80 to default.web.80: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    certificates shop: gone
    snis shop.test on shop: gone
    snis *.shop.test on shop: gone
