annotations that keep nobody out change nothing:
  status:
    Ingress/default/app: no objection
  warnings:
    Ingress/default/app:
      - invalid Ingress/default/app metadata.annotations[nginx.ingress.kubernetes.io/proxy-body-size] | has no effect, as it is ingress-nginx's - attach a request-size-limiting KongPlugin with config {"allowed_payload_size":8,"size_unit":"megabytes"}
  kong expressions:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.app.web..80 to default.web.80: {expression: ((http.path == "/web") || (http.path ^= "/web/")), priority: 19271679}
    routes default.app.api..80 to default.api.80: {expression: ((http.path == "/api") || (http.path ^= "/api/")), priority: 19271679}
    routes default.app.web..80~1f7548ad to default.web.80: {expression: http.path == "/.well-known/acme-challenge/token", priority: 132124671}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
access control closes every path but a challenge, and the open version does not stand in:
  status:
    Ingress/default/app:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - metadata.annotations[haproxy.org/allow-list] - is another controller's, and Kong would let anyone in - name an ip-restriction plugin in konghq.com/plugins, or remove this; metadata.annotations[nginx.ingress.kubernetes.io/auth-type] - is another controller's, and Kong would let anyone in - name a basic-auth or other authentication plugin in konghq.com/plugins, or remove this
  warnings:
    Ingress/default/app: gone
  holds:
    Ingress/default/app: closed for invalid Ingress/default/app metadata.annotations[haproxy.org/allow-list] (rule 0); invalid Ingress/default/app metadata.annotations[nginx.ingress.kubernetes.io/auth-type] (rule 0); invalid Ingress/default/app metadata.annotations[haproxy.org/allow-list] (rule 1); invalid Ingress/default/app metadata.annotations[nginx.ingress.kubernetes.io/auth-type] (rule 1)
  kong expressions:
    routes default.app.web..80: {expression: ((http.path == "/web") || (http.path ^= "/web/")), priority: 19271679}
    routes default.app.api..80: {expression: ((http.path == "/api") || (http.path ^= "/api/")), priority: 19271679}
    plugins request-termination on default.app.web..80: {config: {status_code: 500}}
    plugins request-termination on default.app.api..80: {config: {status_code: 500}}
    services default.api.80: gone
    routes default.app.web..80 to default.web.80: gone
    routes default.app.api..80 to default.api.80: gone
    upstreams api.default.80.svc: gone
    targets 127.0.0.21:8080 on api.default.80.svc: gone
    targets 127.0.0.22:8080 on api.default.80.svc: gone
a path is served once its Service has a guard:
  status:
    KongPlugin/default/auth: no objection
  warnings:
    Ingress/default/app:
      - invalid Ingress/default/app metadata.annotations[haproxy.org/allow-list] | is another controller's, and has no effect - remove it once an ip-restriction plugin does its job
      - invalid Ingress/default/app metadata.annotations[nginx.ingress.kubernetes.io/auth-type] | is another controller's, and has no effect - remove it once a basic-auth or other authentication plugin does its job
  holds:
    Ingress/default/app: closed for invalid Ingress/default/app metadata.annotations[haproxy.org/allow-list] (rule 0); invalid Ingress/default/app metadata.annotations[nginx.ingress.kubernetes.io/auth-type] (rule 0)
  kong expressions:
    services default.api.80: {host: api.default.80.svc}
    routes default.app.api..80 to default.api.80: {expression: ((http.path == "/api") || (http.path ^= "/api/")), priority: 19271679}
    upstreams api.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
    plugins basic-auth on default.api.80: {config: {}}
    routes default.app.api..80: gone
    plugins request-termination on default.app.api..80: gone
a plugin that is no guard does not do:
  status:
    Ingress/default/app:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - metadata.annotations[nginx.ingress.kubernetes.io/auth-type] - is another controller's, and Kong would let anyone in - name a basic-auth or other authentication plugin in konghq.com/plugins, or remove this
    KongPlugin/default/cors: no objection
  warnings:
    Ingress/default/app:
      - invalid Ingress/default/app metadata.annotations[nginx.ingress.kubernetes.io/auth-type] | is another controller's, and has no effect - remove it once a basic-auth or other authentication plugin does its job
  holds:
    Ingress/default/app: closed for invalid Ingress/default/app metadata.annotations[nginx.ingress.kubernetes.io/auth-type] (rule 0)
  kong expressions:
    plugins cors on default.app.api..80: {config: {}}
    plugins cors on default.app.web..80~1f7548ad: {config: {}}
all are served once the Ingress has one:
  status:
    Ingress/default/app: no objection
    KongPlugin/default/cors: gone
  holds:
    Ingress/default/app: gone
  kong expressions:
    routes default.app.web..80 to default.web.80: {expression: ((http.path == "/web") || (http.path ^= "/web/")), priority: 19271679}
    plugins basic-auth on default.app.web..80: {config: {}}
    plugins basic-auth on default.app.api..80: {config: {}}
    plugins basic-auth on default.app.web..80~1f7548ad: {config: {}}
    routes default.app.web..80: gone
    plugins request-termination on default.app.web..80: gone
    plugins cors on default.app.api..80: gone
    plugins cors on default.app.web..80~1f7548ad: gone
