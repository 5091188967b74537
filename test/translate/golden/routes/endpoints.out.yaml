ready endpoints of the named port, once each, in the family of the Service:
  warnings:
    Service/default/web:
      - invalid Service/default/web | its endpoint not-an-ip gets no traffic, as it is not an IP address
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.12:8080 on web.default.80.svc: {}
a slice that Kong refuses is left out:
  holds:
    EndpointSlice/default/b: closed for rejected EndpointSlice/default/b
  kong expressions:
    targets 127.0.0.11:8080 on web.default.80.svc: gone
IPv6 serves when it is all there is:
  warnings:
    Service/default/web: gone
  kong expressions:
    targets [::1]:8080 on web.default.80.svc: {}
    targets 127.0.0.12:8080 on web.default.80.svc: gone
