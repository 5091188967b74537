a prefix and a default backend:
  status:
    Ingress/default/old: no objection
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    routes default.old.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/, ~/shop$, /shop/]}
    routes default.old to default.web.80: {paths: [/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
  kong expressions:
    services default.web.80: {host: web.default.80.svc}
    routes default.old.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && ((http.path ^= "/") || (http.path == "/shop") || (http.path ^= "/shop/")), priority: 1982279679}
    routes default.old to default.web.80: {expression: http.path ^= "/", priority: 4095}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
the same again from a newer Ingress is not served:
  status:
    Ingress/default/new: no objection
  warnings:
    Ingress/default/new:
      - conflict Ingress/default/new spec.rules[0].http.paths[0] (rule 0) | is not served, as Ingress default/old has the same host and path
      - conflict Ingress/default/new spec.defaultBackend (rule 1) | is not served, as Ingress default/old takes the requests that match nothing else
  kong traditional:
    services default.api.80: {host: api.default.80.svc}
    upstreams api.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
  kong expressions:
    services default.api.80: {host: api.default.80.svc}
    routes default.old.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && ((http.path == "/shop") || (http.path ^= "/shop/")), priority: 1982279679}
    routes default.old.web.a.test.80~85012c36 to default.web.80: {expression: lower(http.host) == "a.test" && http.path ^= "/", priority: 1981911039}
    upstreams api.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
an Exact path wins from its Prefix whatever the age, and a rule from the default backend:
  status:
    Ingress/default/exact: no objection
    Ingress/default/new: gone
  warnings:
    Ingress/default/old:
      - conflict Ingress/default/old spec.defaultBackend (rule 1) | is not served, as Ingress default/exact takes the requests that match nothing else
    Ingress/default/new: gone
  kong traditional:
    routes default.exact.api.a.test.80 to default.api.80: {hosts: [a.test], paths: [~/shop$]}
    routes default.exact.api..80 to default.api.80: {paths: [/]}
    routes default.old.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/, /shop/]}
    routes default.old to default.web.80: gone
  kong expressions:
    routes default.exact.api.a.test.80 to default.api.80: {expression: lower(http.host) == "a.test" && http.path == "/shop", priority: 2038460415}
    routes default.exact.api..80 to default.api.80: {expression: http.path ^= "/", priority: 18976767}
    routes default.old.web.a.test.80 to default.web.80: {expression: lower(http.host) == "a.test" && http.path ^= "/shop/", priority: 1982279679}
    routes default.old to default.web.80: gone
names that dots make equal stay apart:
  status:
    Ingress/default/a: no objection
    Ingress/default/a.web: no objection
    Ingress/default/exact: gone
    Ingress/default/old: gone
  warnings:
    Ingress/default/old: gone
  kong traditional:
    routes default.a.web.api.test.80~ef13c55f to default.api.80: {hosts: [test], paths: [/]}
    routes default.a.web.api.test.80 to default.web.80: {hosts: [api.test], paths: [/]}
    routes default.exact.api.a.test.80 to default.api.80: gone
    routes default.exact.api..80 to default.api.80: gone
    routes default.old.web.a.test.80 to default.web.80: gone
  kong expressions:
    routes default.a.web.api.test.80~ef13c55f to default.api.80: {expression: lower(http.host) == "test" && http.path ^= "/", priority: 1981911039}
    routes default.a.web.api.test.80 to default.web.80: {expression: lower(http.host) == "api.test" && http.path ^= "/", priority: 1981911039}
    routes default.exact.api.a.test.80 to default.api.80: gone
    routes default.exact.api..80 to default.api.80: gone
    routes default.old.web.a.test.80 to default.web.80: gone
    routes default.old.web.a.test.80~85012c36 to default.web.80: gone
