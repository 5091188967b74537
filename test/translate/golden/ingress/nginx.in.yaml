- options: { given: [web], flavors: [traditional, expressions] }

- step: an older canary yields to its main Ingress
- kind: Ingress
  metadata:
    name: canary
    annotations: { nginx.ingress.kubernetes.io/canary: 'true', nginx.ingress.kubernetes.io/canary-weight: '10' }
  spec:
    ingressClassName: kong
    rules:
      - host: a.test
        http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: api, port: { number: 80 } } } }] }
- kind: Ingress
  metadata: { name: main }
  spec: &main
    ingressClassName: kong
    rules:
      - host: a.test
        http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }] }

- step: each annotation is told what takes its place, and an unknown one is not quoted
- kind: Ingress
  metadata:
    name: main
    annotations:
      nginx.ingress.kubernetes.io/proxy-body-size: 1G
      nginx.ingress.kubernetes.io/proxy-read-timeout: '120'
      nginx.ingress.kubernetes.io/rewrite-target: /$2
      nginx.ingress.kubernetes.io/upstream-hash-by: $http_x_user
      nginx.ingress.kubernetes.io/cors-allow-origin: https://a.test, https://b.test
      nginx.ingress.kubernetes.io/ssl-redirect: 'false'
      nginx.ingress.kubernetes.io/proxy-ssl-secret: hunter2
  spec: *main
