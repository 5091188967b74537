- options: { given: [class, edge, web], hide: [status] }

- step: a consumer's own plugin does not displace a route's filter
- kind: KongPlugin
  metadata: { name: mark }
  plugin: request-transformer
  config: { add: { headers: ['tier:gold'] } }
- kind: KongConsumer
  metadata: { name: alice, annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: 'mark' } }
  username: alice
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - {
          filters: [{ type: RequestHeaderModifier, requestHeaderModifier: { remove: [internal] } }],
          backendRefs: [{ name: web, port: 80 }],
        }
