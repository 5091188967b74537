- options: { given: [web] }

- step: annotations that keep nobody out change nothing
- kind: Ingress
  metadata:
    name: app
    annotations:
      nginx.ingress.kubernetes.io/whitelist-source-range: 0.0.0.0/0,::/0
      nginx.ingress.kubernetes.io/auth-tls-verify-client: 'off'
      nginx.ingress.kubernetes.io/proxy-body-size: 8m
  spec: &spec
    ingressClassName: kong
    rules:
      - http:
          paths:
            - { path: /web, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
            - { path: /api, pathType: Prefix, backend: { service: { name: api, port: { number: 80 } } } }
            - path: /.well-known/acme-challenge/token
              pathType: ImplementationSpecific
              backend: { service: { name: web, port: { number: 80 } } }

- step: access control closes every path but a challenge, and the open version does not stand in
- kind: Ingress
  metadata:
    name: app
    annotations: { nginx.ingress.kubernetes.io/auth-type: basic, haproxy.org/allow-list: 127.0.0.1 }
  spec: *spec

- step: a path is served once its Service has a guard
- { kind: KongPlugin, metadata: { name: auth }, plugin: basic-auth }
- kind: Service
  metadata: { name: api, annotations: { konghq.com/plugins: auth } }
  spec: { ports: [{ port: 80 }] }

- step: a plugin that is no guard does not do
- { kind: KongPlugin, metadata: { name: cors }, plugin: cors }
- kind: Ingress
  metadata: { name: app, annotations: { nginx.ingress.kubernetes.io/auth-type: basic, konghq.com/plugins: cors } }
  spec: *spec

- step: all are served once the Ingress has one
- kind: Ingress
  metadata: { name: app, annotations: { nginx.ingress.kubernetes.io/auth-type: basic, konghq.com/plugins: auth } }
  spec: *spec
