each consumer gets the limit that it names, and the other callers the first listed:
  warnings:
    HTTPRoute/default/app:
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongPlugin default/bronze is named by a consumer, and applies to the other callers here too - to give them another rate-limiting, list one before it
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    consumers alice: {username: alice}
    consumers bob: {username: bob}
    plugins rate-limiting on httproute.default.app._.0.0: {config: {minute: 10}}
    plugins rate-limiting on httproute.default.app._.0.0 on alice: {config: {minute: 20}}
one that no consumer names is for the other callers, wherever it is listed and however new:
  warnings:
    HTTPRoute/default/app: gone
  kong expressions:
    plugins rate-limiting on httproute.default.app._.0.0: {config: {minute: 1}}
    plugins rate-limiting on httproute.default.app._.0.0 on bob: {config: {minute: 10}}
a consumer that is left out does not hand its limit to the others:
  holds:
    KongConsumer/default/nameless: closed for invalid KongConsumer/default/nameless username
  kong expressions:
    consumers alice: gone
    plugins rate-limiting on httproute.default.app._.0.0 on alice: gone
a rule's filter joins the route's:
  warnings:
    HTTPRoute/default/app:
      - conflict HTTPRoute/default/app metadata.annotations[konghq.com/plugins] | KongPlugin default/bronze is named by a consumer, and applies to the other callers here too - to give them another rate-limiting, list one before it
  holds:
    KongConsumer/default/nameless: gone
two guards of a type serve on a Service, and a consumer may name one for each place:
  warnings:
    HTTPRoute/default/app: gone
  kong expressions:
    services default.api.80: {host: api.default.80.svc}
    services grpcroute.default.calls._.0: {host: web.default.80.svc, protocol: grpc}
    routes lockstep.unmatched-grpc: {expression: 'http.headers.content_type ~ "^application/grpc($|[+;])"', priority: 0}
    routes default.api to default.api.80: {expression: http.path ^= "/", priority: 4095}
    routes grpcroute.default.calls._.0.0 to grpcroute.default.calls._.0: {protocols: [grpc, grpcs], expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams api.default.80.svc: {}
    targets 127.0.0.21:8080 on api.default.80.svc: {}
    targets 127.0.0.22:8080 on api.default.80.svc: {}
    consumers carol: {username: carol}
    plugins request-termination on lockstep.unmatched-grpc: {config: {status_code: 200, message: no Route matched with those values}}
    plugins response-transformer on lockstep.unmatched-grpc: {config: {replace: {headers: [grpc-status:12]}, add: {headers: [grpc-status:12, content-type:application/grpc]}}}
    plugins ip-restriction on default.api.80: {config: {allow: [127.0.0.1]}}
    plugins ip-restriction on default.api.80 on carol: {config: {allow: [127.0.0.2]}}
    plugins ip-restriction on grpcroute.default.calls._.0.0: {config: {allow: [127.0.0.1]}}
    plugins ip-restriction on grpcroute.default.calls._.0.0 on carol: {config: {allow: [127.0.0.3]}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    consumers bob: gone
    plugins rate-limiting on httproute.default.app._.0.0: gone
    plugins rate-limiting on httproute.default.app._.0.0 on bob: gone
but not two for one place:
  holds:
    KongConsumer/default/carol: closed for conflict KongConsumer/default/carol metadata.annotations[konghq.com/plugins]
  kong expressions:
    consumers carol: gone
    plugins ip-restriction on default.api.80 on carol: gone
    plugins ip-restriction on grpcroute.default.calls._.0.0 on carol: gone
a guard that is left for nobody closes:
  holds:
    Ingress/default/api: closed for conflict Service/default/api metadata.annotations[konghq.com/plugins] (rule 0)
    Service/default/api: closed for conflict Service/default/api metadata.annotations[konghq.com/plugins]
    KongConsumer/default/carol: gone
  kong expressions:
    routes default.api: {expression: http.path ^= "/", priority: 4095}
    plugins request-termination on default.api: {config: {status_code: 500}}
    services default.api.80: gone
    services grpcroute.default.calls._.0: gone
    routes lockstep.unmatched-grpc: gone
    routes default.api to default.api.80: gone
    routes grpcroute.default.calls._.0.0 to grpcroute.default.calls._.0: gone
    upstreams web.default.80.svc: gone
    upstreams api.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    targets 127.0.0.21:8080 on api.default.80.svc: gone
    targets 127.0.0.22:8080 on api.default.80.svc: gone
    plugins request-termination on lockstep.unmatched-grpc: gone
    plugins response-transformer on lockstep.unmatched-grpc: gone
    plugins ip-restriction on default.api.80: gone
    plugins ip-restriction on grpcroute.default.calls._.0.0: gone
