a label that does not make a plugin global is reported, though nothing names the plugin:
  warnings:
    KongClusterPlugin//capital:
      - invalid KongClusterPlugin//capital metadata.labels[global] | has no effect, as it is not "true"
    KongPlugin/default/local:
      - invalid KongPlugin/default/local metadata.labels[global] | has no effect, as only a KongClusterPlugin can be global
so are an ordering, and annotations that are misspelt or misplaced on any kind:
  status:
    Gateway/default/edge listener http:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTP listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
    Gateway/default/second: Accepted, ResolvedRefs
    Gateway/default/second listener http:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTP listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
    KongConsumer/default/alice: no objection
    KongPlugin/default/limit: no objection
  warnings:
    Gateway/default/second:
      - invalid Gateway/default/second metadata.annotations[konghq.com/plugins] | has no effect, as it belongs on a route, Service or KongConsumer
    GatewayClass//kong:
      - invalid GatewayClass//kong metadata.annotations[konghq.com/plugins] | has no effect, as it belongs on a route, Service or KongConsumer
    KongConsumer/default/alice:
      - invalid KongConsumer/default/alice metadata.annotations[konghq.com/plugin] | has no effect, as it is not spelt konghq.com/plugins
    KongPlugin/default/limit:
      - invalid KongPlugin/default/limit ordering | is not supported, so the plugin runs in Kong's usual order
      - invalid KongPlugin/default/limit metadata.annotations[konghq.com/protocols] | has no effect, as it belongs on an Ingress, HTTPRoute or GRPCRoute
  kong expressions:
    consumers alice: {username: alice}
    plugins rate-limiting on alice: {config: {minute: 5}}
and those that leave a route wider than it seems:
  status:
    Gateway/default/edge listener http:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTP listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/default/app:
      - invalid HTTPRoute/default/app metadata.annotations[ingress.kubernetes.io/force-ssl-redirect] | has no effect, as konghq.com/protocols allows plain requests
      - invalid HTTPRoute/default/app metadata.annotations[ingress.kubernetes.io/service-upstream] | has no effect, as it belongs on a Service
      - invalid HTTPRoute/default/app metadata.annotations[konghq.com/headers.x-token] | has no effect, as it is empty
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http" && net.dst.port != 81, priority: 18976767, https_redirect_status_code: 302}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins pre-function on httproute.default.app._.0.0: {config: {access: [(lua)]}}
a guard that is only for streams closes an HTTP route:
  status:
    Gateway/default/edge listener http:
      - Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - lockstep.internal/NotIsolated=True SharedAcrossPorts | The fleet has HTTP listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each
    HTTPRoute/default/app on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0] - the rule is closed - the ip-restriction plugin would not guard its requests; remove it, or list http and https in its protocols
      - Programmed=False Invalid | spec.rules[0] - the rule is closed - the ip-restriction plugin would not guard its requests; remove it, or list http and https in its protocols
    KongPlugin/default/fence: no objection
  warnings:
    HTTPRoute/default/app:
      - invalid HTTPRoute/default/app spec.rules[0] (rule 0) | the rule is closed - the ip-restriction plugin would not guard its requests; remove it, or list http and https in its protocols
  kong expressions:
    routes httproute.default.app._.0.0: {expression: http.path ^= "/" && net.protocol == "http" && net.dst.port != 81, priority: 18976767}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    plugins pre-function on httproute.default.app._.0.0: gone
an Ingress reads no appProtocol, so its Service is not verified, and two spellings of a header are one too many:
  status:
    Ingress/default/plain:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - metadata.annotations[konghq.com/headers.x-a] - another annotation names the same header
  warnings:
    Ingress/default/plain:
      - invalid Service/default/api metadata.annotations[konghq.com/protocol] | must be https or tls for the TLS annotations to have an effect, and Kong speaks http to it
  holds:
    Ingress/default/plain: closed for invalid Ingress/default/plain metadata.annotations[konghq.com/headers.x-a]
  kong expressions:
    routes default.plain: {expression: http.path ^= "/" && any(http.headers.x_a) == "two", priority: 4095}
    plugins request-termination on default.plain: {config: {status_code: 500}}
