- options: { given: [class, edge, web] }

- step: what belongs to others yields nothing, however broken
- kind: GatewayClass
  metadata: { name: other }
  spec: { controllerName: example.com/other }
- kind: Gateway
  metadata: { name: theirs }
  spec:
    gatewayClassName: other
    listeners:
      - { name: https, port: 443, protocol: HTTPS, tls: { certificateRefs: [{ name: absent }] } }
- kind: KongPlugin
  metadata: { name: broken }
  plugin: key-auth
  configFrom: { secretKeyRef: { name: absent, key: k } }
- kind: HTTPRoute
  metadata: { name: theirs, annotations: { konghq.com/plugins: 'broken' } }
  spec:
    parentRefs: [{ name: theirs }, { name: absent }, { group: '', kind: Service, name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
- kind: KongConsumer
  metadata: { name: theirs, annotations: { kubernetes.io/ingress.class: other } }
  credentials: [absent]
- kind: KongConsumer
  metadata: { name: classless }
  username: classless
- kind: KongClusterPlugin
  metadata: { name: theirs, annotations: { kubernetes.io/ingress.class: other }, labels: { global: 'true' } }
  plugin: key-auth

- step: a route with parents under two controllers has an entry for ours alone
- kind: HTTPRoute
  metadata: { name: shared }
  spec:
    parentRefs: [{ name: theirs }, { name: edge }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: classless objects become ours with the default IngressClass
- kind: IngressClass
  metadata: { name: kong, annotations: { ingressclass.kubernetes.io/is-default-class: 'true' } }
  spec: { controller: ingress-controllers.konghq.com/kong }
