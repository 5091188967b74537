plugins go on each route of an Ingress, and once on a shared service:
  status:
    Ingress/default/shop: no objection
    KongPlugin/default/auth: no objection
    KongPlugin/default/cors: no objection
  kong traditional:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.shop.web..80 to default.web.80: {paths: [/]}
    routes default.shop.api..80 to default.api.80: {paths: [/api]}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
    plugins cors on default.shop.web..80: {config: {}}
    plugins cors on default.shop.api..80: {config: {}}
    plugins key-auth on default.api.80: {config: {}}
a deleted guard stays for the settle time:
  status:
    KongPlugin/default/auth: gone
  warnings:
    Ingress/default/shop:
      - missing KongPlugin/default/auth | KongPlugin default/auth was deleted
  holds:
    KongPlugin/default/auth: retained for missing KongPlugin/default/auth
and then closes only the paths of its Service:
  status:
    Ingress/default/shop:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
  warnings:
    Ingress/default/shop: gone
  holds:
    Ingress/default/shop: closed for missing KongPlugin/default/auth (rule 1)
    Service/default/api: closed for missing KongPlugin/default/auth
    KongPlugin/default/auth: gone
  kong traditional:
    routes default.shop.api..80: {paths: [/api]}
    plugins request-termination on default.shop.api..80: {config: {status_code: 500}}
    services default.api.80: gone
    routes default.shop.api..80 to default.api.80: gone
    upstreams api.default.80.svc: gone
    targets 127.0.0.21:8080 on api.default.80.svc: gone
    targets 127.0.0.22:8080 on api.default.80.svc: gone
    plugins cors on default.shop.api..80: gone
    plugins key-auth on default.api.80: gone
a pattern that only Kong can judge:
  status:
    Ingress/default/patterns: no objection
    Ingress/default/shop: gone
    KongPlugin/default/cors: gone
  holds:
    Ingress/default/shop: gone
    Service/default/api: gone
  kong traditional:
    routes default.patterns.web..80 to default.web.80: {paths: [/a, '~/b+(?:0-0-0){0}', '~/c{2,1}(?:0-0-0){0}']}
    routes default.shop.web..80 to default.web.80: gone
    routes default.shop.api..80: gone
    plugins cors on default.shop.web..80: gone
    plugins request-termination on default.shop.api..80: gone
Kong refuses the route, so each pattern is closed on its own:
  status:
    Ingress/default/patterns:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - invalid regex
  holds:
    Ingress/default/patterns: closed for rejected Ingress/default/patterns
  kong traditional:
    routes default.patterns.web..80: {paths: [/a]}
    routes default.patterns.web..80~5a516642: {paths: ['~/b+(?:0-0-0){0}']}
    routes default.patterns.web..80~9e85d502: {paths: ['~/c{2,1}(?:0-0-0){0}']}
    plugins request-termination on default.patterns.web..80: {config: {status_code: 500}}
    plugins request-termination on default.patterns.web..80~5a516642: {config: {status_code: 500}}
    plugins request-termination on default.patterns.web..80~9e85d502: {config: {status_code: 500}}
    services default.web.80: gone
    routes default.patterns.web..80 to default.web.80: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
and only the bad one goes:
  kong traditional:
    routes default.patterns.web..80~9e85d502: gone
    plugins request-termination on default.patterns.web..80~9e85d502: gone
