- options: { given: [web], flavors: [traditional] }

- step: a port by its name or by that of its target
- kind: Service
  metadata: { name: named }
  spec: { ports: [{ name: http, port: 8000, targetPort: app }] }
- kind: EndpointSlice
  metadata: { name: named-1, labels: { kubernetes.io/service-name: named } }
  addressType: IPv4
  ports: [{ name: http, port: 8080 }]
  endpoints: [{ addresses: [127.0.0.31] }]
- kind: Ingress
  metadata: { name: one }
  spec:
    ingressClassName: kong
    rules:
      - http:
          paths:
            - { path: /a, backend: &http { service: { name: named, port: { name: http } } } }
            - { path: /b, backend: { service: { name: named, port: { name: app } } } }

- step: a second Ingress shares the Kong service
- kind: Ingress
  metadata: { name: two }
  spec: { ingressClassName: kong, rules: [{ http: { paths: [{ path: /c, backend: *http }] } }] }

- step: which stays while one of them names it
  remove: [Ingress/default/one]

- step: without a Service or port the route stays, and Kong answers 503
- kind: Ingress
  metadata: { name: lost }
  spec:
    ingressClassName: kong
    rules:
      - http:
          paths:
            - { path: /d, backend: { service: { name: absent, port: { number: 80 } } } }
            - { path: /e, backend: { service: { name: web, port: { number: 81 } } } }
            - { path: /f, backend: { resource: { apiGroup: k8s.test, kind: Bucket, name: static } } }
