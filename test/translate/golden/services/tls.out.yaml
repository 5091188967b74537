a client certificate, and CAs from a Secret and a ConfigMap:
  kong traditional:
    services default.web.80: {host: web.default.80.svc, protocol: https, tls_verify: true, tls_verify_depth: 2, ca_certificates: [11111111-1111-4111-8111-111111111111, 22222222-2222-4222-8222-222222222222], client_certificate: client}
    certificates client: {cert: (pem), key: (pem)}
    ca_certificates partner: {cert: (pem)}
    ca_certificates root: {cert: (pem)}
    plugins post-function on default.app: {config: {access: [(lua)]}}
it does without the client certificate and one CA:
  warnings:
    Service/default/web:
      - invalid Secret/default/root | Secret default/root does not exist, or lacks the label that Lockstep needs to watch it
      - invalid Secret/default/client | Secret default/client does not exist
  kong traditional:
    services default.web.80: {host: web.default.80.svc, protocol: https, tls_verify: true, tls_verify_depth: 2, ca_certificates: [22222222-2222-4222-8222-222222222222]}
    certificates client: gone
    ca_certificates root: gone
but not without any CA:
  status:
    Ingress/default/app:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - Secret default/root does not exist, or lacks the label that Lockstep needs to watch it; ConfigMap default/partner does not exist, or lacks the label that Lockstep needs to watch it
  warnings:
    Service/default/web:
      - invalid Secret/default/client | Secret default/client does not exist
  holds:
    Ingress/default/app: closed for invalid Secret/default/root (rule 0); invalid ConfigMap/default/partner (rule 0)
    Service/default/web: closed for invalid Secret/default/root; invalid ConfigMap/default/partner
  kong traditional:
    routes default.app: {paths: [/]}
    plugins request-termination on default.app: {config: {status_code: 500}}
    services default.web.80: gone
    routes default.app to default.web.80: gone
    upstreams web.default.80.svc: gone
    targets 127.0.0.11:8080 on web.default.80.svc: gone
    ca_certificates partner: gone
    plugins post-function on default.app: gone
over plain HTTP they do nothing:
  status:
    Ingress/default/app: no objection
  warnings:
    Ingress/default/app:
      - invalid Service/default/web metadata.annotations[konghq.com/protocol] | must be https or tls for the TLS annotations to have an effect, and Kong speaks http to it
    Service/default/web:
      - invalid Service/default/web metadata.annotations[konghq.com/ca-certificates-secrets] | has no effect without konghq.com/tls-verify
  holds:
    Ingress/default/app: gone
    Service/default/web: gone
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    routes default.app to default.web.80: {paths: [/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    routes default.app: gone
    plugins request-termination on default.app: gone
Kong cannot verify a gRPC backend:
  warnings:
    Ingress/default/app:
      - invalid Ingress/default/app spec.defaultBackend (rule 0) | the rule is closed - Kong cannot verify a gRPC backend's certificate; remove its Service's konghq.com/tls-verify or BackendTLSPolicy
    Service/default/web: gone
  kong traditional:
    routes default.app: {paths: [/]}
    plugins request-termination on default.app: {config: {status_code: 500}}
    services default.web.80: gone
    routes default.app to default.web.80: gone
