- options: { given: [class, edge, web], hide: [status] }

- step: priorities fall in the order in which these are written
- kind: HTTPRoute
  metadata: { name: a-exact-host }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [x.a.test]
    rules:
      - {}
- kind: HTTPRoute
  metadata: { name: b-wildcard }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: ['*.a.test']
    rules:
      - { matches: [{ path: { type: Exact, value: /a/b } }] }
- kind: HTTPRoute
  metadata: { name: c-paths }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          matches:
            [
              { path: { type: Exact, value: /a } },
              { path: { value: /a/b } },
              { path: { value: /a }, method: GET },
              { path: { value: /a }, headers: [{ name: h, value: v }] },
              { path: { value: /a }, queryParams: [{ name: q, value: v }] },
            ],
        }
      - { matches: [{ path: { value: /a } }] }
      - { matches: [{ path: { value: /a } }] }
- kind: HTTPRoute
  metadata: { name: d-younger }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /a } }] }
