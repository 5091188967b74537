a trusted namespace's names become targets, unless they are local:
  warnings:
    Service/default/web:
      - invalid Service/default/web | its endpoint localhost gets no traffic, as it names a loopback or link-local address, which needs --allow-local-external-names
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets one.invalid:8080 on web.default.80.svc: {}
a tenant is told what to use instead:
  warnings:
    Service/shop/web:
      - invalid Service/shop/web | its endpoint two.invalid gets no traffic, as it is a name - use an ExternalName Service, or add shop to --trusted-namespaces
  kong expressions:
    services shop.web.80: {host: web.shop.80.svc}
    routes shop.app.web.shop.test.80 to shop.web.80: {expression: lower(http.host) == "shop.test" && http.path ^= "/", priority: 1981911039}
    upstreams web.shop.80.svc: {}
