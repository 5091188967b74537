- options: { given: [class, edge, web] }

- step: until its CA exists, a backend under a policy gets no request
- kind: BackendTLSPolicy
  metadata: { name: web }
  spec:
    targetRefs: [{ kind: Service, name: web }]
    validation: { hostname: web.test, caCertificateRefs: [{ kind: ConfigMap, name: ca }] }
- kind: HTTPRoute
  metadata: { name: app }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: then it is verified, under the policy's hostname
- kind: ConfigMap
  metadata: { name: ca }
  authority: { pair: backend-ca, id: none, key: ca.crt }

- step: a newer policy on the same target loses, and one on a port that is not there has no target
- kind: BackendTLSPolicy
  metadata: { name: a-newer }
  spec:
    targetRefs: [{ kind: Service, name: web }]
    validation: { hostname: other.test, caCertificateRefs: [{ kind: ConfigMap, name: ca }] }
- kind: BackendTLSPolicy
  metadata: { name: lost }
  spec:
    targetRefs: [{ kind: Service, name: web, sectionName: nowhere }]
    validation: { hostname: other.test, caCertificateRefs: [{ kind: Secret, name: ca }] }

- step: the Gateway's client certificate is missing
  remove: [BackendTLSPolicy/default/a-newer, BackendTLSPolicy/default/lost]
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    tls: { backend: { clientCertificateRef: { name: client } } }
    listeners: [{ name: http, port: 80, protocol: HTTP }]

- step: and is shown once it exists
- kind: Secret
  metadata: { name: client }
  tls: { pair: client }

- step: Kong cannot verify a gRPC backend, so the rule is closed
  remove: [HTTPRoute/default/app]
- kind: GRPCRoute
  metadata: { name: calls }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: an edit that Kong cannot honour fails the backend, and no earlier version stands in
  remove: [GRPCRoute/default/calls]
- kind: HTTPRoute
  metadata: { name: app }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }
- kind: BackendTLSPolicy
  metadata: { name: web }
  spec:
    targetRefs: [{ kind: Service, name: web }]
    validation:
      hostname: web.test
      caCertificateRefs: [{ kind: ConfigMap, name: ca }]
      subjectAltNames: [{ type: URI, uri: 'spiffe://test/web' }]
