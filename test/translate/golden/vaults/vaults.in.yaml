- step: a vault of our class
- kind: KongVault
  metadata: { name: settings, annotations: &ours { kubernetes.io/ingress.class: kong } }
  spec: { backend: env, prefix: settings, description: From the environment, config: { prefix: SHOP_ } }
- { kind: KongVault, metadata: { name: classless }, spec: { backend: env, prefix: other } }
- kind: KongVault
  metadata: { name: elsewhere, annotations: *ours }
  spec: { backend: env, prefix: konnect, controlPlaneRef: { type: konnectID } }

- step: the older keeps a prefix, and a malformed one is refused
- { kind: KongVault, metadata: { name: rival, annotations: *ours }, spec: { backend: env, prefix: settings } }
- { kind: KongVault, metadata: { name: odd, annotations: *ours }, spec: { backend: env, prefix: Odd_One } }

- step: deleting the older promotes the newer
  remove: [KongVault//settings]
