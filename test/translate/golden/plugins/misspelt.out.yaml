a misspelt annotation that names no guard is only reported:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/default/app:
      - invalid HTTPRoute/default/app metadata.annotations[konghq.com/plugin] | has no effect, as it is not spelt konghq.com/plugins
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
one that names a guard closes, and the open version does not stand in:
  status:
    HTTPRoute/default/app on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - metadata.annotations[konghq.com/plugin] - the guard "auth" would not run - name it in the annotation konghq.com/plugins
  holds:
    HTTPRoute/default/app: closed for invalid HTTPRoute/default/app metadata.annotations[konghq.com/plugin]
  kong expressions:
    routes httproute.default.app._.0.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
it serves once the guard is named rightly too:
  status:
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    KongPlugin/default/auth: no objection
  holds:
    HTTPRoute/default/app: gone
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins key-auth on httproute.default.app._.0.0: {config: {}}
    routes httproute.default.app._.0.0: gone
    plugins request-termination on httproute.default.app._.0.0: gone
a version with the guard stands in for one that has it as a label:
  status:
    HTTPRoute/default/app on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Retained | An earlier version is served instead - metadata.labels[konghq.com/plugins] - the guard "auth" would not run - name it in the annotation konghq.com/plugins
  warnings:
    HTTPRoute/default/app: gone
  holds:
    HTTPRoute/default/app: retained for invalid HTTPRoute/default/app metadata.labels[konghq.com/plugins]
a Service and a consumer close too, also for a plugin that has yet to arrive:
  status:
    Ingress/default/api:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - Service default/api - metadata.annotations[konghq.io/plugins] - the guard "later" would not run - name it in the annotation konghq.com/plugins
    KongConsumer/default/alice:
      - Programmed=False Invalid | It is left out, with its credentials - metadata.annotations[konghq.com/Plguins] - the guard "fence" would not run - name it in the annotation konghq.com/plugins
  warnings:
    KongConsumer/default/alice:
      - invalid KongConsumer/default/alice metadata.annotations[konghq.com/Plguins] | has no effect, as it is not spelt konghq.com/plugins
    Service/default/api:
      - invalid Service/default/api metadata.annotations[konghq.io/plugins] | has no effect, as it is not spelt konghq.com/plugins
  holds:
    Ingress/default/api: closed for invalid Service/default/api metadata.annotations[konghq.io/plugins] (rule 0)
    KongConsumer/default/alice: closed for invalid KongConsumer/default/alice metadata.annotations[konghq.com/Plguins]
    Service/default/api: closed for invalid Service/default/api metadata.annotations[konghq.io/plugins]
  kong expressions:
    routes default.api: {expression: http.path ^= "/", priority: 4095}
    plugins request-termination on default.api: {config: {status_code: 500}}
