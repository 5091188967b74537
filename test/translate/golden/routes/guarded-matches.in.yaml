- options: { given: [class, edge, web], flavors: [expressions, traditional_compatible], hide: [status] }

- step: an invalid match closes on what is valid of it, and is dropped only without a guard
- { kind: KongPlugin, metadata: { name: auth }, plugin: key-auth }
- kind: HTTPRoute
  metadata: { name: invalid }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - matches:
          - { path: { type: RegularExpression, value: '/admin/(?!health)' }, method: POST }
          - { path: { value: /staff }, headers: [{ name: a, value: b }, { name: c, type: Glob, value: d }] }
        filters:
          [{ type: ExtensionRef, extensionRef: { group: configuration.konghq.com, kind: KongPlugin, name: auth } }]
        backendRefs: [{ name: web, port: 80 }]
      - matches: [{ path: { type: RegularExpression, value: '/open/(?!health)' } }]
        backendRefs: [{ name: web, port: 80 }]

- step: a malformed annotation is left out whole, and with it what it would replace
  remove: [HTTPRoute/default/invalid]
- kind: HTTPRoute
  metadata: { name: methods, annotations: { konghq.com/plugins: auth, konghq.com/methods: 'PUT, GET POST' } }
  spec:
    parentRefs: [{ name: edge }]
    rules: [{ matches: [{ path: { value: /admin }, method: DELETE }], backendRefs: [{ name: web, port: 80 }] }]

- step: a call to a method that is no name closes its service
  remove: [HTTPRoute/default/methods]
- kind: GRPCRoute
  metadata: { name: calls, annotations: { konghq.com/plugins: auth } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      [{ matches: [{ method: { service: shop.Till, method: 'Pay now' } }], backendRefs: [{ name: web, port: 80 }] }]

- step: a sound version
  remove: [GRPCRoute/default/calls]
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/plugins: auth } }
  spec:
    ingressClassName: kong
    rules:
      - host: a.test
        http: { paths: [{ path: /old, pathType: Exact, backend: { service: { name: web, port: { number: 80 } } } }] }

- step: stands in for a broken one, beside the paths that only that has, which are closed
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/plugins: auth } }
  spec:
    ingressClassName: kong
    rules:
      - host: a.test
        http:
          paths:
            - { path: /old, pathType: Exact, backend: { service: { name: web, port: { number: 80 } } } }
            - { path: /new/../secret, pathType: Exact, backend: { service: { name: web, port: { number: 80 } } } }

- step: a new route waits for its guard
  remove: [Ingress/default/app]
- kind: HTTPRoute
  metadata: { name: early, annotations: { konghq.com/plugins: late } }
  spec:
    parentRefs: [{ name: edge }]
    hostnames: [b.test]
    rules: [{ matches: [{ path: { type: Exact, value: /admin } }], backendRefs: [{ name: web, port: 80 }] }]

- step: also while another host changes
- kind: HTTPRoute
  metadata: { name: site }
  spec: { parentRefs: [{ name: edge }], hostnames: [c.test], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: but closes once an open route would take its requests
- kind: HTTPRoute
  metadata: { name: site }
  spec: { parentRefs: [{ name: edge }], hostnames: [b.test], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: and goes when it is deleted
  remove: [HTTPRoute/default/early]

- step: while a Service waits for a new guard its routes serve as before, and a new route to it waits too
- kind: Service
  metadata: { name: web, annotations: { konghq.com/plugins: late } }
  spec: { ports: [{ port: 80 }] }
- kind: HTTPRoute
  metadata: { name: another }
  spec: { parentRefs: [{ name: edge }], hostnames: [d.test], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }

- step: a guard on a backend counts, and so do aliases that lack a comma
  remove: [HTTPRoute/default/another, HTTPRoute/default/site]
- { kind: Service, metadata: { name: web }, spec: { ports: [{ port: 80 }] } }
- kind: HTTPRoute
  metadata: { name: backend }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - matches: [{ path: { type: RegularExpression, value: '/admin/(?!health)' } }]
        backendRefs:
          - name: web
            port: 80
            filters:
              [{ type: ExtensionRef, extensionRef: { group: configuration.konghq.com, kind: KongPlugin, name: auth } }]
- kind: HTTPRoute
  metadata: { name: aliased, annotations: { konghq.com/plugins: auth, konghq.com/host-aliases: f.test g.test } }
  spec: { parentRefs: [{ name: edge }], hostnames: [e.test], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }
