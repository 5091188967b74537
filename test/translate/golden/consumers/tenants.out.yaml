a consumer for another control plane is not served: nothing changes
a consumer has a guard from a KongClusterPlugin:
  status:
    KongClusterPlugin//fence: no objection
    KongConsumer/team/alice: no objection
  kong expressions:
    consumers alice: {username: alice}
    plugins ip-restriction on alice: {config: {allow: [127.0.0.1]}}
it keeps that everywhere when another tenant's route names the plugin too:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/default/app:
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongClusterPlugin fence is named by a consumer, and applies to the other callers here too - to give them another ip-restriction, list one before it
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins ip-restriction on httproute.default.app._.0.0: {config: {allow: [127.0.0.1]}}
