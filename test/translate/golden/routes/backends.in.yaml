- options: { given: [class, edge, web] }

- step: weights, with 0 for none
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          backendRefs:
            [{ name: web, port: 80, weight: 3 }, { name: api, port: 80 }, { name: web, port: 80, weight: 0 }],
        }

- step: an invalid reference keeps its share
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }, { name: absent, port: 80 }] }

- step: no backends answer 500
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {}

- step: an unknown kind
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ group: example.com, kind: Bucket, name: web }] }

- step: a port that the Service lacks
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 81 }] }

- step: an appProtocol that cannot be served
- kind: Service
  metadata: { name: h2c }
  spec: { ports: [{ port: 80, appProtocol: kubernetes.io/h2c }] }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: h2c, port: 80 }] }

- step: an external name
- kind: Service
  metadata: { name: outside }
  spec: { ports: [{ port: 80 }], type: ExternalName, externalName: outside.test }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: outside, port: 80 }] }

- step: a Service without endpoints has an empty upstream
- kind: Service
  metadata: { name: idle, annotations: { konghq.com/retries: '2' } }
  spec: { ports: [{ port: 443, appProtocol: https }] }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: idle, port: 443 }] }

- step: Services of one rule must agree
- kind: HTTPRoute
  metadata: { name: mixed }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [mixed.test]
    rules:
      - { backendRefs: [{ name: idle, port: 443 }, { name: web, port: 80 }] }
