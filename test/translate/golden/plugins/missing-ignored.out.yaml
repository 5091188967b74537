a missing plugin in an annotation is only a warning:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | metadata.annotations[konghq.com/plugins] - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
  warnings:
    HTTPRoute/default/app:
      - missing KongPlugin/default/auth | KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: ((http.path == "/app") || (http.path ^= "/app/")) && net.protocol == "http", priority: 19271679}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
an ExtensionRef is never skipped:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
    HTTPRoute/default/filtered on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | spec.rules[0].filters - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
      - Programmed=False Pending | Not served yet - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
  holds:
    HTTPRoute/default/filtered: waiting for missing KongPlugin/default/auth (rule 0)
so it is closed after the settle time:
  status:
    HTTPRoute/default/filtered on edge:
      - Accepted
      - ResolvedRefs=False BackendNotFound | spec.rules[0].filters - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - KongPlugin default/auth does not exist, nor a KongClusterPlugin of that name and our class
  holds:
    HTTPRoute/default/filtered: closed for missing KongPlugin/default/auth (rule 0)
  kong expressions:
    routes httproute.default.filtered._.0.0: {expression: ((http.path == "/filtered") || (http.path ^= "/filtered/")) && net.protocol == "http", priority: 19640319}
    plugins request-termination on httproute.default.filtered._.0.0: {config: {status_code: 500}}
