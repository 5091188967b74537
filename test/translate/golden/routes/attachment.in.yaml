- options: { given: [class, web], hide: [kong expressions] }

- step: listeners choose by namespace and kind
- kind: Namespace
  metadata: { name: blue, labels: { team: blue } }
- kind: Namespace
  metadata: { name: red, labels: { team: red } }
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: same, port: 80, protocol: HTTP, hostname: same.test }
      - {
          name: selected,
          port: 80,
          protocol: HTTP,
          hostname: selected.test,
          allowedRoutes:
            {
              namespaces:
                { from: Selector, selector: { matchExpressions: [{ key: team, operator: In, values: [blue] }] } },
            },
        }
      - {
          name: grpc,
          port: 80,
          protocol: HTTP,
          hostname: grpc.test,
          allowedRoutes: { namespaces: { from: All }, kinds: [{ kind: GRPCRoute }] },
        }
- kind: HTTPRoute
  metadata: { name: local }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: app, namespace: blue }
  spec:
    parentRefs: [{ name: edge, namespace: default }]
    rules:
      - {}
- kind: HTTPRoute
  metadata: { name: app, namespace: red }
  spec:
    parentRefs: [{ name: edge, namespace: default }]
    rules:
      - {}

- step: sectionName and port must both fit, and a listener counts a route once
- kind: HTTPRoute
  metadata: { name: local }
  spec:
    parentRefs:
      [
        { name: edge, sectionName: same },
        { name: edge, port: 80 },
        { name: edge, sectionName: same, port: 81 },
        { name: edge, sectionName: later },
      ]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: a label on the namespace lets a route in
- kind: Namespace
  metadata: { name: red, labels: { team: blue } }

- step: dropped parents lose their entries, and counts go back to 0
  remove: [HTTPRoute/blue/app, HTTPRoute/red/app]
- kind: HTTPRoute
  metadata: { name: local }
  spec:
    parentRefs: [{ name: elsewhere }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
