the flag allows loopback:
  warnings:
    Ingress/default/app: gone
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    routes default.app to default.web.80: {paths: [/]}
    upstreams web.default.80.svc: {}
    targets localhost:80 on web.default.80.svc: {}
    routes default.app: gone
