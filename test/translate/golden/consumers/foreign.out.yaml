of KongClusterPlugins of a type, the first listed is for all callers:
  warnings:
    HTTPRoute/default/app:
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongClusterPlugin free and KongClusterPlugin gold are both rate-limiting, and Kong runs only one - the first of these is used
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins rate-limiting on httproute.default.app._.0.0: {config: {minute: 1}}
    plugins cors on httproute.default.app._.0.0: {config: {}}
an invalid consumer of another namespace takes nothing from them:
  warnings:
    HTTPRoute/default/app:
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongClusterPlugin free and KongClusterPlugin gold are both rate-limiting, and Kong runs only one - the first of these is used. List the one for all callers first
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongClusterPlugin free is named by a consumer, and applies to the other callers here too - to give them another rate-limiting, list one before it
  holds:
    KongConsumer/blog/nameless: closed for invalid KongConsumer/blog/nameless username; invalid KongConsumer/blog/nameless metadata.annotations[konghq.com/plugins]
nor does a valid one:
  kong expressions:
    consumers reader: {username: reader}
though it gets the one that it names:
  warnings:
    HTTPRoute/default/app:
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongClusterPlugin free is named by a consumer, and applies to the other callers here too - to give them another rate-limiting, list one before it
  kong expressions:
    plugins rate-limiting on httproute.default.app._.0.0 on reader: {config: {minute: 100}}
a transformer that a consumer names is for that consumer alone:
  kong expressions:
    consumers alice: {username: alice}
    plugins request-transformer on httproute.default.app._.0.0 on alice: {config: {add: {headers: [tier:gold]}}}
