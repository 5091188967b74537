configFrom and configPatches:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    KongPlugin/default/auth: no objection
    KongPlugin/default/custom: no objection
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins key-auth on httproute.default.app._.0.0: {config: {key_names: [token]}}
    plugins custom on httproute.default.app._.0.0: {config: {keep: true, list: [a, hidden], new: {a/b: 7}}}
a Secret edit that breaks them keeps the earlier values:
  status:
    KongPlugin/default/auth:
      - Programmed=False Retained | An earlier version is served instead - configFrom - the Secret must hold a JSON or YAML object
    KongPlugin/default/custom:
      - Programmed=False Retained | An earlier version is served instead - configPatches[0] - Secret "settings" has no key "word"; configPatches[1] - Secret "settings" has no key "number"
  warnings:
    HTTPRoute/default/app:
      - invalid KongPlugin/default/auth configFrom | the Secret must hold a JSON or YAML object
      - invalid KongPlugin/default/custom configPatches[0] | Secret "settings" has no key "word"
      - invalid KongPlugin/default/custom configPatches[1] | Secret "settings" has no key "number"
  holds:
    KongPlugin/default/auth: retained for invalid KongPlugin/default/auth configFrom
    KongPlugin/default/custom: retained for invalid KongPlugin/default/custom configPatches[0]; invalid KongPlugin/default/custom configPatches[1]
other mistakes:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
    HTTPRoute/default/new on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - KongPlugin default/both - configFrom - cannot be used together with config or configPatches; KongPlugin default/through - configPatches[0] - nothing can be added at "/a/b"; KongClusterPlugin nowhere - configFrom.secretKeyRef.namespace - expected string, received undefined; KongClusterPlugin nowhere - configFrom - the namespace of the Secret is required
    KongClusterPlugin//nowhere:
      - Programmed=False Invalid | It cannot be used - configFrom.secretKeyRef.namespace - expected string, received undefined; configFrom - the namespace of the Secret is required
    KongPlugin/default/both:
      - Programmed=False Invalid | It cannot be used - configFrom - cannot be used together with config or configPatches
    KongPlugin/default/through:
      - Programmed=False Invalid | It cannot be used - configPatches[0] - nothing can be added at "/a/b"
  holds:
    HTTPRoute/default/new: closed for invalid KongPlugin/default/both configFrom; invalid KongPlugin/default/through configPatches[0]; invalid KongClusterPlugin//nowhere; invalid KongClusterPlugin//nowhere configFrom
    KongClusterPlugin//nowhere: closed for invalid KongClusterPlugin//nowhere; invalid KongClusterPlugin//nowhere configFrom
    KongPlugin/default/both: closed for invalid KongPlugin/default/both configFrom
    KongPlugin/default/through: closed for invalid KongPlugin/default/through configPatches[0]
  kong expressions:
    routes httproute.default.new._.0.0: {expression: ((http.path == "/new") || (http.path ^= "/new/")) && net.protocol == "http", priority: 19271679}
    plugins request-termination on httproute.default.new._.0.0: {config: {status_code: 500}}
