- options: { given: [class, edge, web], flavors: [expressions, traditional] }

- step: matches by service and method
- kind: GRPCRoute
  metadata: { name: echo }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [grpc.test]
    rules:
      - {
          matches:
            [
              { method: { service: pkg.Echo, method: Say } },
              { method: { service: pkg.Echo }, headers: [{ name: v, value: '2' }] },
              { method: { method: Say } },
              { method: { type: RegularExpression, service: '^pkg.+$' } },
            ],
          backendRefs: [{ name: web, port: 80 }],
        }
      - { backendRefs: [{ name: absent, port: 80 }] }
