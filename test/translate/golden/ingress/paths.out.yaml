each path type, with one route for each host and backend:
  status:
    Ingress/default/shop: 127.0.0.9, edge.test
  kong traditional:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.shop.web.shop.test.80 to default.web.80: {hosts: [shop.test], paths: [~/a\.b$, ~/cart$, /cart/]}
    routes default.shop.api.shop.test.80 to default.api.80: {hosts: [shop.test], paths: [/api, ~/v\d+/items$]}
    routes default.shop.web._.shop.test.80 to default.web.80: {hosts: ['*.shop.test'], paths: ['~/café$(?:0-0-0){0}', /café/]}
    routes default.shop.api..80 to default.api.80: {paths: [/]}
    upstreams web.default.80.svc: {}
    upstreams api.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
  kong expressions:
    services default.api.80: {host: api.default.80.svc}
    services default.web.80: {host: web.default.80.svc}
    routes default.shop.web.shop.test.80 to default.web.80: {expression: lower(http.host) == "shop.test" && http.path == "/a.b", priority: 2038460415}
    routes default.shop.web.shop.test.80~a0a71970 to default.web.80: {expression: lower(http.host) == "shop.test" && ((http.path == "/cart") || (http.path ^= "/cart/")), priority: 1982279679}
    routes default.shop.api.shop.test.80 to default.api.80: {expression: lower(http.host) == "shop.test" && http.path ~ "^(?:/v\\d+/items$)", priority: 1982697471}
    routes default.shop.api.shop.test.80~c63c7651 to default.api.80: {expression: lower(http.host) == "shop.test" && http.path ^= "/api", priority: 1982132223}
    routes default.shop.web._.shop.test.80 to default.web.80: {expression: lower(http.host) =^ ".shop.test" && ((http.path == "/café") || (http.path ^= "/café/")), priority: 472330239}
    routes default.shop.api..80 to default.api.80: {expression: http.path ^= "/", priority: 18976767}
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
    routes default.marked.web..80 to default.web.80: {paths: ['~/{0}(?:/[a-z]+|/[0-9]+)(?:0-0-0){0}', /~ada]}
    services default.api.80: gone
    routes default.shop.web.shop.test.80 to default.web.80: gone
    routes default.shop.api.shop.test.80 to default.api.80: gone
    routes default.shop.web._.shop.test.80 to default.web.80: gone
    routes default.shop.api..80 to default.api.80: gone
    upstreams api.default.80.svc: gone
    targets 127.0.0.21:8080 on api.default.80.svc: gone
    targets 127.0.0.22:8080 on api.default.80.svc: gone
  kong expressions:
    routes default.marked.web..80 to default.web.80: {expression: '((http.path ~ "^(?:/[a-z]+|/[0-9]+)") || (http.path ^= "/~ada"))', priority: 19984383}
    services default.api.80: gone
    routes default.shop.web.shop.test.80 to default.web.80: gone
    routes default.shop.web.shop.test.80~a0a71970 to default.web.80: gone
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
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - spec.rules[1].host - lockstep.invalid is reserved for Lockstep's own checks; spec.rules[0].http.paths[1].path - must start with "/", be UTF-8, and hold no dot segment or control character; spec.rules[0].http.paths[2].path - Kong's regular expressions have no look-around and no backreferences; spec.rules[0].http.paths[3].path - has a bracket without its pair; spec.rules[0].http.paths[4].pathType - "Glob" is not supported - use Exact, Prefix, ImplementationSpecific
    Ingress/default/marked: gone
  warnings:
    Ingress/default/odd:
      - invalid Ingress/default/odd spec.rules[0].http.paths[0].path | is matched as it is written - a pattern needs the pathType ImplementationSpecific, and "/~" first
      - invalid Ingress/default/odd spec.rules[2].http.paths[0] (rule 1) | match 0 is dropped - the host lockstep.invalid is reserved; use another hostname
  holds:
    Ingress/default/odd: closed for invalid Ingress/default/odd spec.rules[1].host; invalid Ingress/default/odd spec.rules[0].http.paths[1].path (rule 2); invalid Ingress/default/odd spec.rules[0].http.paths[2].path (rule 3); invalid Ingress/default/odd spec.rules[0].http.paths[3].path (rule 4); invalid Ingress/default/odd spec.rules[0].http.paths[4].pathType (rule 5)
  kong traditional:
    routes default.odd.web..80 to default.web.80: {paths: ['~/files/\*$(?:0-0-0){0}', /files/*/]}
    routes default.marked.web..80 to default.web.80: gone
  kong expressions:
    routes default.odd.web..80 to default.web.80: {expression: ((http.path == "/files/*") || (http.path ^= "/files/*/")), priority: 19566591}
    routes default.marked.web..80 to default.web.80: gone
