a challenge that cert-manager adds to an Ingress for HTTPS alone has a route of its own:
  kong traditional:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.shop.api.shop.test.80 to default.api.80: {hosts: [shop.test], paths: [~/\.well-known/acme-challenge/token_1$], methods: [GET, HEAD], regex_priority: 2147483647}
    routes default.shop.web.shop.test.80 to default.web.80: {protocols: [https], hosts: [shop.test], paths: [/], strip_path: true}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
  kong traditional_compatible:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.shop.api.shop.test.80 to default.api.80: {hosts: [shop.test], paths: [~/\.well-known/acme-challenge/token_1$], regex_priority: 4095}
    routes default.shop.web.shop.test.80 to default.web.80: {protocols: [https], hosts: [shop.test], paths: [/], strip_path: true}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
  kong expressions:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.shop.api.shop.test.80 to default.api.80: {expression: lower(http.host) == "shop.test" && http.path == "/.well-known/acme-challenge/token_1", priority: 2095058943}
    routes default.shop.web.shop.test.80 to default.web.80: {protocols: [https], expression: lower(http.host) == "shop.test" && http.path ^= "/", priority: 1981911039, strip_path: true}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
