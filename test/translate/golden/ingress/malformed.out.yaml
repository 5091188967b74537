where the default keeps nobody out, it holds and the owner is told:
  status:
    Ingress/default/app: no objection
  warnings:
    Ingress/default/app:
      - invalid Ingress/default/app metadata.annotations[konghq.com/protocols] | an HTTP route cannot take grpc and grpcs
      - invalid Ingress/default/app metadata.annotations[konghq.com/strip-path] | must be "true" or "false"
      - invalid Ingress/default/app metadata.annotations[konghq.com/preserve-host] | must be "true" or "false"
      - invalid Ingress/default/app metadata.annotations[konghq.com/request-buffering] | must be "true" or "false"
      - invalid Ingress/default/app metadata.annotations[konghq.com/response-buffering] | must be "true" or "false"
      - invalid Ingress/default/app metadata.annotations[konghq.com/path-handling] | must be one of v0, v1
      - invalid Ingress/default/app metadata.annotations[konghq.com/https-redirect-status-code] | must be one of 301, 302, 307, 308, 426
      - invalid Ingress/default/app metadata.annotations[konghq.com/regex-priority] | must be a whole number from -2147483647 to 2147483647
      - invalid Ingress/default/app metadata.annotations[konghq.com/host-aliases] | "not a host" is not a host name
      - invalid Ingress/default/app metadata.annotations[konghq.com/override] | has no effect, as KongIngress is not supported - use annotations and a KongUpstreamPolicy
      - invalid Ingress/default/app metadata.annotations[konghq.com/retries] | has no effect, as it belongs on a Service
      - invalid Ingress/default/app metadata.annotations[konghq.com/strippath] | has no effect, as there is no such annotation
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    routes default.app.web.a.test.80 to default.web.80: {protocols: [https], hosts: [a.test, b.test], paths: [/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
one that keeps requests out leaves the earlier version serving:
  status:
    Ingress/default/app:
      - Programmed=False Retained | An earlier version is served instead - metadata.annotations[konghq.com/protocols] - "htps" is not one of http, https, grpc, grpcs, ws, wss
  warnings:
    Ingress/default/app: gone
  holds:
    Ingress/default/app: retained for invalid Ingress/default/app metadata.annotations[konghq.com/protocols]
with no earlier version, what is valid of it is closed:
  status:
    Ingress/default/methods:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - metadata.annotations[konghq.com/methods] - "P OST" is not a method
    Ingress/default/app: gone
  holds:
    Ingress/default/methods: closed for invalid Ingress/default/methods metadata.annotations[konghq.com/methods]
    Ingress/default/app: gone
  kong traditional:
    routes default.methods.web.a.test.80: {hosts: [a.test], paths: [/], methods: [GET]}
    plugins request-termination on default.methods.web.a.test.80: {config: {status_code: 500}}
    services default.web.80: gone
    routes default.app.web.a.test.80 to default.web.80: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
and with nothing valid, no request matches:
  status:
    Ingress/default/unmatched:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - metadata.annotations[konghq.com/snis] - "*.a.test" is not a host name without a wildcard; metadata.annotations[konghq.com/headers.host] - must name a header other than Host, in letters, digits, "-" and "_"; metadata.annotations[konghq.com/headers.x] - has a bracket without its pair
    Ingress/default/methods: gone
  holds:
    Ingress/default/unmatched: closed for invalid Ingress/default/unmatched metadata.annotations[konghq.com/snis]; invalid Ingress/default/unmatched metadata.annotations[konghq.com/headers.host]; invalid Ingress/default/unmatched metadata.annotations[konghq.com/headers.x]
    Ingress/default/methods: gone
  kong traditional:
    routes default.methods.web.a.test.80: gone
    plugins request-termination on default.methods.web.a.test.80: gone
a rewrite needs its gate:
  status:
    Ingress/default/rewritten:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - metadata.annotations[konghq.com/rewrite] - needs the feature gate RewriteURIs
    Ingress/default/unmatched: gone
  holds:
    Ingress/default/rewritten: closed for invalid Ingress/default/rewritten metadata.annotations[konghq.com/rewrite]
    Ingress/default/unmatched: gone
  kong traditional:
    routes default.rewritten.web.a.test.80: {hosts: [a.test], paths: [/]}
    plugins request-termination on default.rewritten.web.a.test.80: {config: {status_code: 500}}
