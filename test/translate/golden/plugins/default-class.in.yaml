- step: global plugins without a class are ours through the default IngressClass
- kind: IngressClass
  metadata: { name: kong, annotations: { ingressclass.kubernetes.io/is-default-class: 'true' } }
  spec: { controller: ingress-controllers.konghq.com/kong }
- { kind: KongClusterPlugin, metadata: { name: auth, labels: { global: 'true' } }, plugin: key-auth }
- { kind: KongClusterPlugin, metadata: { name: bots, labels: { global: 'true' } }, plugin: bot-detection }
- { kind: KongClusterPlugin, metadata: { name: metrics, labels: { global: 'true' } }, plugin: prometheus }

- step: the guards stay when it is deleted
  remove: [IngressClass//kong]

- step: they follow edits, and a new one is not ours
- kind: KongClusterPlugin
  metadata: { name: auth, labels: { global: 'true' } }
  plugin: key-auth
  config: { key_names: [token] }
- { kind: KongClusterPlugin, metadata: { name: basic, labels: { global: 'true' } }, plugin: basic-auth }

- step: each goes when it is deleted or given another class
  remove: [KongClusterPlugin//bots]
- kind: KongClusterPlugin
  metadata: { name: auth, labels: { global: 'true' }, annotations: { kubernetes.io/ingress.class: other } }
  plugin: key-auth

- step: and does not come back
- { kind: KongClusterPlugin, metadata: { name: auth, labels: { global: 'true' } }, plugin: key-auth }
- { kind: KongClusterPlugin, metadata: { name: bots, labels: { global: 'true' } }, plugin: bot-detection }
