a plugin that only a consumer names applies to it everywhere:
  status:
    KongConsumer/default/alice: no objection
    KongPlugin/default/fence: no objection
    KongPlugin/default/limit: no objection
  kong expressions:
    consumers alice: {username: alice}
    keyauth_credentials key on alice: {key: k}
    plugins rate-limiting on alice: {config: {minute: 5}}
    plugins ip-restriction on alice: {config: {allow: [127.0.0.1]}}
named by a route too it makes pairs, and a guard or limit also stays on the route:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/default/app:
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongPlugin default/limit is named by a consumer, and applies to the other callers here too - to give them another rate-limiting, list one before it
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongPlugin default/fence is named by a consumer, and applies to the other callers here too - to give them another ip-restriction, list one before it
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins rate-limiting on httproute.default.app._.0.0: {config: {minute: 5}}
    plugins ip-restriction on httproute.default.app._.0.0: {config: {allow: [127.0.0.1]}}
    plugins rate-limiting on alice: gone
    plugins ip-restriction on alice: gone
authentication on a consumer is its own fault, and costs it its credentials:
  status:
    KongConsumer/default/alice:
      - Programmed=False Invalid | It is left out, with its credentials - metadata.annotations[konghq.com/plugins] - KongPlugin default/auth is key-auth, which Kong cannot apply to a consumer - name it on a route or Service
    KongPlugin/default/auth: no objection
  warnings:
    HTTPRoute/default/app:
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongPlugin default/limit is named by a consumer, and applies to the other callers here too - to give them another rate-limiting, list one before it
  holds:
    KongConsumer/default/alice: closed for invalid KongConsumer/default/alice metadata.annotations[konghq.com/plugins]
  kong expressions:
    consumers alice: gone
    keyauth_credentials key on alice: gone
