- options: { given: [web, class], flavors: [traditional] }

- step: a missing Secret holds back no rule
- kind: Ingress
  metadata: { name: shop }
  spec:
    ingressClassName: kong
    tls:
      - { hosts: [shop.test, '*.shop.test', 127.0.0.1], secretName: shop }
      - { secretName: no-hosts }
      - { hosts: [default-certificate.test] }
    rules: [{ host: shop.test, http: { paths: [{ backend: { service: { name: web, port: { number: 80 } } } }] } }]

- step: nor does one whose key does not match
- kind: Secret
  metadata: { name: shop }
  tls: { pair: shop, keyOf: other }

- step: it is mended
- kind: Secret
  metadata: { name: shop }
  tls: { pair: shop }

- step: a newer Ingress or Gateway cannot take the name
- kind: Secret
  metadata: { name: rival, namespace: far }
  tls: { pair: other }
- kind: Ingress
  metadata: { name: rival, namespace: far }
  spec: { ingressClassName: kong, tls: [{ hosts: [shop.test], secretName: rival }] }
- kind: Gateway
  metadata: { name: rival, namespace: far }
  spec:
    gatewayClassName: kong
    listeners:
      [{ name: https, port: 443, protocol: HTTPS, hostname: shop.test, tls: { certificateRefs: [{ name: rival }] } }]

- step: until the older is deleted
  remove: [Ingress/default/shop]
