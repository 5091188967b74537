- options: { given: [class, edge, web], hide: [services, upstreams, targets, routes] }

- step: a consumer for another control plane is not served
- kind: KongConsumer
  metadata: { name: remote, annotations: { kubernetes.io/ingress.class: kong } }
  username: remote
  spec: { controlPlaneRef: { type: konnectNamespacedRef } }

- step: a consumer has a guard from a KongClusterPlugin
- kind: KongClusterPlugin
  metadata: { name: fence, annotations: { kubernetes.io/ingress.class: kong } }
  plugin: ip-restriction
  config: { allow: [127.0.0.1] }
- kind: KongConsumer
  metadata:
    name: alice
    namespace: team
    annotations: { kubernetes.io/ingress.class: kong, konghq.com/plugins: fence }
  username: alice
  spec: { controlPlaneRef: { type: kic } }

- step: it keeps that everywhere when another tenant's route names the plugin too
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: fence } }
  spec:
    parentRefs: [{ name: edge }]
    rules: [{ backendRefs: [{ name: web, port: 80 }] }]
