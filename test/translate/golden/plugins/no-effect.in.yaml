- options: { given: [class, edge, web], hide: [services, upstreams, targets] }

- step: a label that does not make a plugin global is reported, though nothing names the plugin
- kind: KongPlugin
  metadata: { name: local, labels: { global: 'true' }, annotations: { kubernetes.io/ingress.class: kong } }
  plugin: key-auth
- kind: KongClusterPlugin
  metadata: { name: capital, labels: { global: 'True' }, annotations: { kubernetes.io/ingress.class: kong } }
  plugin: key-auth
- kind: KongClusterPlugin
  metadata: { name: unasked, labels: { global: 'false' }, annotations: { kubernetes.io/ingress.class: kong } }
  plugin: key-auth

- step: so are an ordering, and annotations that are misspelt or misplaced on any kind
- kind: KongPlugin
  metadata: { name: limit, annotations: { konghq.com/protocols: https } }
  plugin: rate-limiting
  config: { minute: 5 }
  ordering: { before: { access: [key-auth] } }
- kind: KongConsumer
  metadata:
    name: alice
    annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: limit, konghq.com/plugin: limit }
  username: alice
- kind: GatewayClass
  metadata: { name: kong, annotations: { konghq.com/plugins: local, konghq.com/gatewayclass-unmanaged: 'true' } }
  spec: { controllerName: konghq.com/kic-gateway-controller }
- kind: Gateway
  metadata: { name: second, annotations: { konghq.com/plugins: local, konghq.com/publish-service: kong/proxy } }
  spec: { gatewayClassName: kong, listeners: [{ name: http, port: 81, protocol: HTTP }] }

- step: and those that leave a route wider than it seems
- kind: HTTPRoute
  metadata:
    name: app
    annotations:
      konghq.com/headers.x-token: ''
      konghq.com/protocols: http,https
      ingress.kubernetes.io/force-ssl-redirect: 'true'
      ingress.kubernetes.io/service-upstream: 'true'
  spec:
    parentRefs: [{ name: edge }]
    rules: [{ backendRefs: [{ name: web, port: 80 }] }]

- step: a guard that is only for streams closes an HTTP route
- kind: KongPlugin
  metadata: { name: fence }
  plugin: ip-restriction
  protocols: [tcp]
  config: { allow: [127.0.0.1] }
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: fence } }
  spec:
    parentRefs: [{ name: edge }]
    rules: [{ backendRefs: [{ name: web, port: 80 }] }]

- step: an Ingress reads no appProtocol, so its Service is not verified, and two spellings of a header are one too many
- kind: Service
  metadata: { name: api, annotations: { konghq.com/tls-verify: 'true' } }
  spec: { ports: [{ port: 80, appProtocol: https }] }
- kind: Ingress
  metadata: { name: plain, annotations: { konghq.com/headers.X-A: one, konghq.com/headers.x-a: two } }
  spec: { ingressClassName: kong, defaultBackend: { service: { name: api, port: { number: 80 } } } }
