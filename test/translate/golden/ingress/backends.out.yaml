a port by its name or by that of its target:
  status:
    Ingress/default/one: no objection
  kong traditional:
    services default.named.http: {host: named.default.http.svc, port: 8000}
    services default.named.app: {host: named.default.app.svc, port: 8000}
    routes default.one.named..http to default.named.http: {paths: [/a]}
    routes default.one.named..app to default.named.app: {paths: [/b]}
    upstreams named.default.app.svc: {}
    upstreams named.default.http.svc: {}
    targets 127.0.0.31:8080 on named.default.app.svc: {}
    targets 127.0.0.31:8080 on named.default.http.svc: {}
a second Ingress shares the Kong service:
  status:
    Ingress/default/two: no objection
  kong traditional:
    routes default.two.named..http to default.named.http: {paths: [/c]}
which stays while one of them names it:
  status:
    Ingress/default/one: gone
  kong traditional:
    services default.named.app: gone
    routes default.one.named..http to default.named.http: gone
    routes default.one.named..app to default.named.app: gone
    upstreams named.default.app.svc: gone
    targets 127.0.0.31:8080 on named.default.app.svc: gone
without a Service or port the route stays, and Kong answers 503:
  status:
    Ingress/default/lost: no objection
  warnings:
    Ingress/default/lost:
      - invalid Ingress/default/lost spec.rules[0].http.paths[0].backend | Service default/absent does not exist
      - invalid Ingress/default/lost spec.rules[0].http.paths[1].backend | Service default/web has no TCP port 81
      - invalid Ingress/default/lost spec.rules[0].http.paths[2].backend | a backend must be a Service
  kong traditional:
    routes default.lost.absent..80: {paths: [/d]}
    routes default.lost.web..81: {paths: [/e]}
    routes default.lost.: {paths: [/f]}
