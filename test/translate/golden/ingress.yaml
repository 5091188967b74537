- kind: Ingress
  metadata: { name: app }
  spec: { ingressClassName: kong, defaultBackend: { service: { name: web, port: { number: 80 } } } }
