- options: { given: [class, edge, web] }

- step: a header that Kong writes last is warned of
- kind: HTTPRoute
  metadata: { name: shop }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - backendRefs: [{ name: web, port: 80 }]
        filters:
          - type: RequestHeaderModifier
            requestHeaderModifier: { set: [{ name: X-Real-IP, value: hidden }] }
          - type: ResponseHeaderModifier
            responseHeaderModifier: { remove: [Server, Via] }
