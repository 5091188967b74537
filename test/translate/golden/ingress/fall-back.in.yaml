- options: { given: [web], flavors: [traditional] }

- step: plugins go on each route of an Ingress, and once on a shared service
- { kind: KongPlugin, metadata: { name: auth }, plugin: key-auth }
- { kind: KongPlugin, metadata: { name: cors }, plugin: cors }
- kind: Service
  metadata: { name: api, annotations: { konghq.com/plugins: auth } }
  spec: { ports: [{ port: 80 }] }
- kind: Ingress
  metadata: { name: shop, annotations: { konghq.com/plugins: cors } }
  spec:
    ingressClassName: kong
    rules:
      - http:
          paths:
            - { path: /, backend: &web { service: { name: web, port: { number: 80 } } } }
            - { path: /api, backend: { service: { name: api, port: { number: 80 } } } }

- step: a deleted guard stays for the settle time
  remove: [KongPlugin/default/auth]

- step: and then closes only the paths of its Service
  waitSeconds: 31

- step: a pattern that only Kong can judge
  remove: [Ingress/default/shop]
  refusedByKong: true
- kind: Ingress
  metadata: { name: patterns }
  spec:
    ingressClassName: kong
    rules:
      [
        {
          http:
            {
              paths:
                [{ path: /a, backend: *web }, { path: '/~/b+', backend: *web }, { path: '/~/c{2,1}', backend: *web }],
            },
        },
      ]

- step: Kong refuses the route, so each pattern is closed on its own
  reject: { key: Ingress/default/patterns, message: invalid regex, parts: ['0'] }
  refusedByKong: true

- step: and only the bad one goes
  reject: { key: Ingress/default/patterns, message: invalid regex, parts: ['0.2'] }
