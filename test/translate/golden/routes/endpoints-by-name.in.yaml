- options: { given: [class, edge], hide: [status], settings: { trustedNamespaces: [default] } }

- step: a trusted namespace's names become targets, unless they are local
- { kind: Service, metadata: { name: web }, spec: { ports: [{ name: http, port: 80 }] } }
- kind: HTTPRoute
  metadata: { name: app }
  spec: { parentRefs: [{ name: edge }], rules: [{ backendRefs: [{ name: web, port: 80 }] }] }
- kind: EndpointSlice
  metadata: { name: web, labels: { kubernetes.io/service-name: web } }
  addressType: FQDN
  ports: [{ name: http, port: 8080 }]
  endpoints: [{ addresses: [one.invalid] }, { addresses: [localhost] }]

- step: a tenant is told what to use instead
- { kind: Service, metadata: { name: web, namespace: shop }, spec: { ports: [{ name: http, port: 80 }] } }
- kind: Ingress
  metadata: { name: app, namespace: shop }
  spec:
    ingressClassName: kong
    rules:
      - host: shop.test
        http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }] }
- kind: EndpointSlice
  metadata: { name: web, namespace: shop, labels: { kubernetes.io/service-name: web } }
  addressType: FQDN
  ports: [{ name: http, port: 8080 }]
  endpoints: [{ addresses: [two.invalid] }]
