a guard that runs on streams is attached, and a port that Kong has for HTTP is not accepted:
  status:
    Gateway/default/edge:
      - ResolvedRefs
      - Accepted=True ListenersNotValid | Listeners that do not work - other
    Gateway/default/edge listener db: Accepted, ResolvedRefs, TCPRoute, 1 attached
    Gateway/default/edge listener other:
      - ResolvedRefs, TCPRoute, 0 attached
      - Accepted=False UnsupportedProtocol | Kong does not listen for TCP on port 9001, where port 9001 leads - see its stream_listen
      - Programmed=False Invalid | Kong does not listen for TCP on port 9001, where port 9001 leads - see its stream_listen
    KongPlugin/default/guard: no objection
    TCPRoute/default/db on edge.db: Accepted, ResolvedRefs
  kong expressions:
    services tcproute.default.db.0: {host: web.default.80.svc, protocol: tcp}
    routes tcproute.default.db.0.0 to tcproute.default.db.0: {protocols: [tcp], expression: net.dst.port == 9000, priority: 1, strip_path: true, preserve_host: false}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins ip-restriction on tcproute.default.db.0.0: {config: {allow: [127.0.0.1]}}
one that Kong would skip closes the route:
  status:
    Gateway/default/edge listener db: Accepted, ResolvedRefs, TCPRoute, 0 attached
    TCPRoute/default/db on edge.db:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0] - the rule is closed - the key-auth plugin would not guard its connections; remove it, or if it works on streams, list tcp in its protocols
      - Programmed=False Invalid | spec.rules[0] - the rule is closed - the key-auth plugin would not guard its connections; remove it, or if it works on streams, list tcp in its protocols
  warnings:
    TCPRoute/default/db:
      - invalid TCPRoute/default/db spec.rules[0] (rule 0) | the rule is closed - the key-auth plugin would not guard its connections; remove it, or if it works on streams, list tcp in its protocols
  kong expressions:
    routes tcproute.default.db.0.0: {protocols: [tcp], expression: net.dst.port == 9000, priority: 1}
    services tcproute.default.db.0: gone
    routes tcproute.default.db.0.0 to tcproute.default.db.0: gone
    plugins ip-restriction on tcproute.default.db.0.0: gone
so does the lack of any valid backend:
  status:
    Gateway/default/edge listener db: Accepted, ResolvedRefs, TCPRoute, 1 attached
    TCPRoute/default/db on edge.db:
      - Accepted
      - ResolvedRefs=False BackendNotFound | spec.rules[0].backendRefs[0] - Service default/nobody does not exist
    KongPlugin/default/guard: gone
  warnings:
    TCPRoute/default/db:
      - invalid TCPRoute/default/db spec.rules[0].backendRefs[0] | Service default/nobody does not exist
  kong expressions:
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
