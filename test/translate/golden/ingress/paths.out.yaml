each path type, with one route for each host and backend:
  status:
    Ingress/default/shop: 127.0.0.9, edge.test
  kong traditional:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.shop.web.shop.test.80 to default.web.80: {hosts: [shop.test], paths: [~/a\.b$, ~/cart$, /cart/]}
    routes default.shop.api.shop.test.80 to default.api.80: {hosts: [shop.test], paths: [/api, ~/v\d+/items$]}
    routes default.shop.web._.shop.test.80 to default.web.80: {hosts: ['*.shop.test'], paths: [~/café$, /café/]}
    routes default.shop.api..80 to default.api.80: {paths: [/]}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
  kong expressions:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.shop.web.shop.test.80 to default.web.80: {expression: lower(http.host) == "shop.test" && ((http.path == "/a.b") || (http.path == "/cart") || (http.path ^= "/cart/")), priority: 70111079697408}
    routes default.shop.api.shop.test.80 to default.api.80: {expression: lower(http.host) == "shop.test" && http.path ~ "^(?:/v\\d+/items$)", priority: 70111079700480}
    routes default.shop.api.shop.test.80~c63c7651 to default.api.80: {expression: lower(http.host) == "shop.test" && http.path ^= "/api", priority: 70111079696384}
    routes default.shop.web._.shop.test.80 to default.web.80: {expression: lower(http.host) =^ ".shop.test" && ((http.path == "/café") || (http.path ^= "/café/")), priority: 70111046145547}
    routes default.shop.api..80 to default.api.80: {expression: http.path ^= "/", priority: 70093866271232}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
another marker for patterns:
  status:
    Ingress/default/marked: 127.0.0.9, edge.test
    Ingress/default/shop: gone
  kong traditional:
    routes default.marked.web..80 to default.web.80: {paths: ['~/{0}(?:/[a-z]+|/[0-9]+)', /~ada]}
    services default.api.80: gone
    routes default.shop.web.shop.test.80 to default.web.80: gone
    routes default.shop.api.shop.test.80 to default.api.80: gone
    routes default.shop.web._.shop.test.80 to default.web.80: gone
    routes default.shop.api..80 to default.api.80: gone
    upstreams api.default.80.svc: gone
    targets 127.0.0.21:8080 on api.default.80.svc: gone
    targets 127.0.0.22:8080 on api.default.80.svc: gone
  kong expressions:
    routes default.marked.web..80 to default.web.80: {expression: '((http.path ~ "^(?:/[a-z]+|/[0-9]+)") || (http.path ^= "/~ada"))', priority: 70093866278400}
    services default.api.80: gone
    routes default.shop.web.shop.test.80 to default.web.80: gone
    routes default.shop.api.shop.test.80 to default.api.80: gone
    routes default.shop.api.shop.test.80~c63c7651 to default.api.80: gone
    routes default.shop.web._.shop.test.80 to default.web.80: gone
    routes default.shop.api..80 to default.api.80: gone
    upstreams api.default.80.svc: gone
    targets 127.0.0.21:8080 on api.default.80.svc: gone
    targets 127.0.0.22:8080 on api.default.80.svc: gone
an invalid path or host is left out alone, and a pattern in a Prefix is pointed out:
  status:
    Ingress/default/odd:
      - 127.0.0.9, edge.test
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - spec.rules[0].http.paths[1].path - must start with "/", be UTF-8, and hold no dot segment or control character; spec.rules[0].http.paths[2].path - Kong's regular expressions have no look-around and no backreferences; spec.rules[0].http.paths[3].path - has a bracket without its pair; spec.rules[0].http.paths[4].pathType - "Glob" is not supported - use Exact, Prefix, ImplementationSpecific; spec.rules[1].host - lockstep.invalid is reserved for Lockstep's own checks
    Ingress/default/marked: gone
  warnings:
    Ingress/default/odd:
      - invalid Ingress/default/odd spec.rules[0].http.paths[0].path | is matched as it is written - a pattern needs the pathType ImplementationSpecific, and "/~" first
      - invalid Ingress/default/odd spec.rules[2].http.paths[0] (rule 1) | match 0 is dropped - the host lockstep.invalid is reserved; use another
  holds:
    Ingress/default/odd: closed for invalid Ingress/default/odd spec.rules[0].http.paths[1].path; invalid Ingress/default/odd spec.rules[0].http.paths[2].path; invalid Ingress/default/odd spec.rules[0].http.paths[3].path; invalid Ingress/default/odd spec.rules[0].http.paths[4].pathType; invalid Ingress/default/odd spec.rules[1].host
  kong traditional:
    routes default.odd.web..80 to default.web.80: {paths: [~/files/\*$, /files/*/]}
    routes default.marked.web..80 to default.web.80: gone
  kong expressions:
    routes default.odd.web..80 to default.web.80: {expression: ((http.path == "/files/*") || (http.path ^= "/files/*/")), priority: 70093866275328}
    routes default.marked.web..80 to default.web.80: gone
