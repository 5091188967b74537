- options: { given: [class] }

- step: the oldest of a type wins
- kind: KongClusterPlugin
  metadata: { name: old, annotations: { kubernetes.io/ingress.class: kong }, labels: { global: 'true' } }
  plugin: rate-limiting
  config: { minute: 1 }
  instance_name: same
- kind: KongClusterPlugin
  metadata: { name: new, annotations: { kubernetes.io/ingress.class: kong }, labels: { global: 'true' } }
  plugin: rate-limiting
  config: { minute: 2 }
- kind: KongClusterPlugin
  metadata: { name: metrics, annotations: { kubernetes.io/ingress.class: kong }, labels: { global: 'true' } }
  plugin: prometheus
  instance_name: same

- step: deleting the winner promotes the other
  remove: [KongClusterPlugin//old]

- step: a guard takes its settings from a Secret
- kind: Secret
  metadata: { name: settings }
  stringData: { whole: 'key_names: [token]' }
- kind: KongClusterPlugin
  metadata: { name: auth, annotations: { kubernetes.io/ingress.class: kong }, labels: { global: 'true' } }
  plugin: key-auth
  configFrom: { secretKeyRef: { namespace: default, name: settings, key: whole } }

- step: it stays when the Secret goes
  remove: [Secret/default/settings]

- step: even after the settle time
  waitSeconds: 31

- step: broken plugins that were never in effect
- kind: KongClusterPlugin
  metadata: { name: fence, annotations: { kubernetes.io/ingress.class: kong }, labels: { global: 'true' } }
  plugin: ip-restriction
  config: 7
- kind: KongClusterPlugin
  metadata: { name: log, annotations: { kubernetes.io/ingress.class: kong }, labels: { global: 'true' } }
  plugin: http-log
  config: 7
