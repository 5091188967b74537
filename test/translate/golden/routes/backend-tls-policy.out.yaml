until its CA exists, a backend under a policy gets no request:
  status:
    BackendTLSPolicy/default/web on edge:
      - Accepted=False NoValidCACertificate | spec.validation.caCertificateRefs - ConfigMap default/ca does not exist, or lacks the label of --configmap-label-selector
      - ResolvedRefs=False InvalidCACertificateRef | ConfigMap default/ca does not exist, or lacks the label of --configmap-label-selector
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/default/app:
      - invalid BackendTLSPolicy/default/web spec.validation.caCertificateRefs | ConfigMap default/ca does not exist, or lacks the label of --configmap-label-selector
  holds:
    BackendTLSPolicy/default/web: closed for invalid BackendTLSPolicy/default/web spec.validation.caCertificateRefs
  kong expressions:
    routes httproute.default.app._.0.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
then it is verified, under the policy's hostname:
  status:
    BackendTLSPolicy/default/web on edge: Accepted, ResolvedRefs
  warnings:
    HTTPRoute/default/app: gone
  holds:
    BackendTLSPolicy/default/web: gone
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc, protocol: https, tls_verify: true, ca_certificates: [(ca)]}
    routes httproute.default.app._.0.0 to httproute.default.app.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    ca_certificates web: {cert: (pem)}
    plugins request-transformer on httproute.default.app._.0.0: {config: {replace: {headers: [host:web.test]}, add: {headers: [host:web.test]}}}
    plugins post-function on httproute.default.app._.0.0: {config: {access: [(lua)]}}
    routes httproute.default.app._.0.0: gone
    plugins request-termination on httproute.default.app._.0.0: gone
a newer policy on the same target loses, and one on a port that is not there has no target:
  status:
    BackendTLSPolicy/default/a-newer on edge:
      - ResolvedRefs
      - Accepted=False Conflicted | An older policy has the same target
    BackendTLSPolicy/default/lost on edge:
      - Accepted=False TargetNotFound | No Service has the port that it names
      - ResolvedRefs=False InvalidKind | a CA must be in a ConfigMap
  holds:
    BackendTLSPolicy/default/lost: closed for invalid BackendTLSPolicy/default/lost spec.validation.caCertificateRefs
  kong expressions:
    ca_certificates a-newer: {cert: (pem)}
    ca_certificates web: gone
the Gateway's client certificate is missing:
  status:
    Gateway/default/edge:
      - Accepted
      - ResolvedRefs=False InvalidClientCertificateRef | Secret default/client does not exist
    BackendTLSPolicy/default/a-newer on edge: gone
    BackendTLSPolicy/default/lost on edge: gone
  holds:
    BackendTLSPolicy/default/lost: gone
  kong expressions:
    ca_certificates web: {cert: (pem)}
    ca_certificates a-newer: gone
and is shown once it exists:
  status:
    Gateway/default/edge: Accepted, ResolvedRefs
  kong expressions:
    services httproute.default.app.0: {host: web.default.80.svc, protocol: https, tls_verify: true, ca_certificates: [(ca)], client_certificate: client}
    certificates client: {cert: (pem), key: (pem)}
Kong cannot verify a gRPC backend, so the rule is closed:
  status:
    GRPCRoute/default/calls on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0] - the rule is closed - Kong cannot verify a gRPC backend's certificate; remove its Service's konghq.com/tls-verify or BackendTLSPolicy
      - Programmed=False Invalid | spec.rules[0] - the rule is closed - Kong cannot verify a gRPC backend's certificate; remove its Service's konghq.com/tls-verify or BackendTLSPolicy
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    HTTPRoute/default/app on edge: gone
  warnings:
    GRPCRoute/default/calls:
      - invalid GRPCRoute/default/calls spec.rules[0] (rule 0) | the rule is closed - Kong cannot verify a gRPC backend's certificate; remove its Service's konghq.com/tls-verify or BackendTLSPolicy
  kong expressions:
    routes lockstep.unmatched-grpc: {expression: 'http.headers.content_type ~ "^application/grpc($|[+;])"', priority: 0}
    routes grpcroute.default.calls._.0.0: {protocols: [grpc, grpcs], expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    plugins request-termination on lockstep.unmatched-grpc: {config: {status_code: 200, message: no Route matched with those values}}
    plugins response-transformer on lockstep.unmatched-grpc: {config: {replace: {headers: [grpc-status:12]}, add: {headers: [grpc-status:12, content-type:application/grpc]}}}
    plugins request-termination on grpcroute.default.calls._.0.0: {config: {status_code: 503}}
    services httproute.default.app.0: gone
    routes httproute.default.app._.0.0 to httproute.default.app.0: gone
    plugins request-transformer on httproute.default.app._.0.0: gone
    plugins post-function on httproute.default.app._.0.0: gone
an edit that Kong cannot honour fails the backend, and no earlier version stands in:
  status:
    BackendTLSPolicy/default/web on edge:
      - ResolvedRefs
      - Accepted=False Invalid | spec.validation.subjectAltNames - Kong verifies only the hostname - list it here, or install this version's companion plugin on every Kong node
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 1 attached
    HTTPRoute/default/app on edge: Accepted, ResolvedRefs
    GRPCRoute/default/calls on edge: gone
  warnings:
    HTTPRoute/default/app:
      - invalid BackendTLSPolicy/default/web spec.validation.subjectAltNames | Kong verifies only the hostname - list it here, or install this version's companion plugin on every Kong node
    GRPCRoute/default/calls: gone
  holds:
    BackendTLSPolicy/default/web: closed for invalid BackendTLSPolicy/default/web spec.validation.subjectAltNames
  kong expressions:
    routes httproute.default.app._.0.0: {expression: http.path ^= "/" && net.protocol == "http", priority: 18976767}
    plugins request-termination on httproute.default.app._.0.0: {config: {status_code: 500}}
    routes lockstep.unmatched-grpc: gone
    routes grpcroute.default.calls._.0.0: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    ca_certificates web: gone
    plugins request-termination on lockstep.unmatched-grpc: gone
    plugins response-transformer on lockstep.unmatched-grpc: gone
    plugins request-termination on grpcroute.default.calls._.0.0: gone
