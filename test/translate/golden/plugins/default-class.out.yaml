global plugins without a class are ours through the default IngressClass:
  status:
    KongClusterPlugin//auth: no objection
    KongClusterPlugin//bots: no objection
    KongClusterPlugin//metrics: no objection
  kong expressions:
    plugins bot-detection: {config: {}}
    plugins prometheus: {config: {}}
    plugins key-auth: {config: {}}
the guards stay when it is deleted:
  status:
    KongClusterPlugin//metrics: gone
  warnings:
    KongClusterPlugin//auth:
      - invalid KongClusterPlugin//auth metadata.annotations[kubernetes.io/ingress.class] | is not set, and "kong" is no longer the default IngressClass. This global guard stays in effect until it is deleted or given another class
    KongClusterPlugin//bots:
      - invalid KongClusterPlugin//bots metadata.annotations[kubernetes.io/ingress.class] | is not set, and "kong" is no longer the default IngressClass. This global guard stays in effect until it is deleted or given another class
  kong expressions:
    plugins prometheus: gone
they follow edits, and a new one is not ours:
  kong expressions:
    plugins key-auth: {config: {key_names: [token]}}
each goes when it is deleted or given another class:
  status:
    KongClusterPlugin//auth: gone
    KongClusterPlugin//bots: gone
  warnings:
    KongClusterPlugin//auth: gone
    KongClusterPlugin//bots: gone
  kong expressions:
    plugins bot-detection: gone
    plugins key-auth: gone
and does not come back: nothing changes
