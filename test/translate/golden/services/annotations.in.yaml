- options: { given: [web, ingress], flavors: [traditional], settings: { clusterDomain: cluster.test } }

- step: protocol, path, retries, timeouts and the Host header
- kind: Service
  metadata:
    name: web
    annotations:
      konghq.com/protocol: https
      konghq.com/path: /inner
      konghq.com/retries: '0'
      konghq.com/connect-timeout: '1000'
      konghq.com/read-timeout: '2000'
      konghq.com/write-timeout: '3000'
      konghq.com/host-header: inner.test:8443
  spec: &spec { ports: [{ port: 80 }] }

- step: gRPC takes no path
- kind: Service
  metadata: { name: web, annotations: { konghq.com/protocol: grpc, konghq.com/path: /inner } }
  spec: *spec

- step: reached by its name, with annotations that do nothing
- kind: Service
  metadata:
    name: web
    annotations:
      ingress.kubernetes.io/service-upstream: 'true'
      konghq.com/strip-path: 'true'
      konghq.com/override: legacy
  spec: *spec

- step: malformed ones leave the earlier version serving
- kind: Service
  metadata: { name: web, annotations: { konghq.com/host-header: a b, konghq.com/tls-verify: maybe } }
  spec: *spec
