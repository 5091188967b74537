- options: { given: [class, edge, web] }

- step: the marker host is never served
- kind: HTTPRoute
  metadata: { name: only }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [lockstep.invalid]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: HTTPRoute
  metadata: { name: among }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [lockstep.invalid, a.test]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
