- options: { given: [web], flavors: [traditional, traditional_compatible, expressions], hide: [status] }

- step: a challenge that cert-manager adds to an Ingress for HTTPS alone has a route of its own
- kind: Ingress
  metadata: { name: shop, annotations: { konghq.com/protocols: https, konghq.com/strip-path: 'true' } }
  spec:
    ingressClassName: kong
    rules:
      - host: shop.test
        http:
          paths:
            - path: /.well-known/acme-challenge/token_1
              pathType: ImplementationSpecific
              backend: { service: { name: api, port: { number: 80 } } }
            - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
