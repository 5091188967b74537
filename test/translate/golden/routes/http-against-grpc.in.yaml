- options: { given: [class, edge, web], hide: [kong expressions] }

- step: with overlapping hostnames only the older is accepted
- kind: HTTPRoute
  metadata: { name: old }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: ['*.a.test']
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: GRPCRoute
  metadata: { name: late }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [x.a.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: GRPCRoute
  metadata: { name: old }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [b.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: late }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [b.test, c.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: GRPCRoute
  metadata: { name: apart }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [a.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: a refused route blocks nobody
- kind: HTTPRoute
  metadata: { name: later }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [x.a.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: GRPCRoute
  metadata: { name: later }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [b.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: deleting the winners promotes the next oldest
  remove: [HTTPRoute/default/old, GRPCRoute/default/old]
