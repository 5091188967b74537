- options: { given: [web, ingress], flavors: [traditional] }

- step: a client certificate, and CAs from a Secret and a ConfigMap
- { kind: Secret, metadata: { name: client }, tls: { pair: client } }
- kind: Secret
  metadata: { name: root, labels: &labels { konghq.com/ca-cert: 'true' } }
  authority: { pair: root, id: 11111111-1111-4111-8111-111111111111 }
- kind: ConfigMap
  metadata: { name: partner, labels: *labels }
  authority: { pair: partner, id: 22222222-2222-4222-8222-222222222222, key: ca.crt }
- kind: Service
  metadata:
    name: web
    annotations:
      konghq.com/protocol: https
      konghq.com/client-cert: client
      konghq.com/tls-verify: 'true'
      konghq.com/tls-verify-depth: '2'
      konghq.com/ca-certificates-secrets: root
      konghq.com/ca-certificates-configmaps: partner
  spec: &spec { ports: [{ port: 80 }] }

- step: it does without the client certificate and one CA
  remove: [Secret/default/client, Secret/default/root]

- step: but not without any CA
  remove: [ConfigMap/default/partner]

- step: over plain HTTP they do nothing
- kind: Service
  metadata: { name: web, annotations: { konghq.com/tls-verify-depth: '1', konghq.com/ca-certificates-secrets: root } }
  spec: *spec

- step: Kong cannot verify a gRPC backend
- kind: Service
  metadata: { name: web, annotations: { konghq.com/protocol: grpcs, konghq.com/tls-verify: 'true' } }
  spec: *spec
