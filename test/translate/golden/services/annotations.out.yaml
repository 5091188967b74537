protocol, path, retries, timeouts and the Host header:
  kong traditional:
    services default.web.80: {host: web.default.80.svc, protocol: https, path: /inner, retries: 0, connect_timeout: 1000, read_timeout: 2000, write_timeout: 3000}
    upstreams web.default.80.svc: {host_header: inner.test:8443}
gRPC takes no path:
  kong traditional:
    services default.web.80: {host: web.default.80.svc, protocol: grpc}
    upstreams web.default.80.svc: {}
reached by its name, with annotations that do nothing:
  warnings:
    Service/default/web:
      - invalid Service/default/web metadata.annotations[konghq.com/override] | has no effect, as KongIngress is not supported - use annotations and a KongUpstreamPolicy
      - invalid Service/default/web metadata.annotations[konghq.com/strip-path] | has no effect, as it belongs on an Ingress, HTTPRoute or GRPCRoute
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    targets web.default.svc.cluster.test:80 on web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: gone
malformed ones leave the earlier version serving:
  warnings:
    Ingress/default/app:
      - invalid Service/default/web metadata.annotations[konghq.com/host-header] | must be a host, with or without a port
      - invalid Service/default/web metadata.annotations[konghq.com/tls-verify] | must be "true" or "false"
    Service/default/web: gone
  holds:
    Service/default/web: retained for invalid Service/default/web metadata.annotations[konghq.com/host-header]; invalid Service/default/web metadata.annotations[konghq.com/tls-verify]
