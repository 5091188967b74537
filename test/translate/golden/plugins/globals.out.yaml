the oldest of a type wins:
  status:
    KongClusterPlugin//metrics: no objection
    KongClusterPlugin//new:
      - Programmed=False Conflicted | plugin - the global KongClusterPlugin old has the same one, so this plugin is not applied globally
    KongClusterPlugin//old: no objection
  warnings:
    KongClusterPlugin//metrics:
      - conflict KongClusterPlugin//metrics instance_name | the global KongClusterPlugin old has the same one, so this plugin runs without it
    KongClusterPlugin//new:
      - conflict KongClusterPlugin//new plugin | the global KongClusterPlugin old has the same one, so this plugin is not applied globally
  kong expressions:
    plugins rate-limiting: {instance_name: same, config: {minute: 1}}
    plugins prometheus: {config: {}}
deleting the winner promotes the other:
  status:
    KongClusterPlugin//new: no objection
    KongClusterPlugin//old: gone
  warnings:
    KongClusterPlugin//metrics: gone
    KongClusterPlugin//new: gone
  kong expressions:
    plugins rate-limiting: {config: {minute: 2}}
    plugins prometheus: {instance_name: same, config: {}}
a guard takes its settings from a Secret:
  status:
    KongClusterPlugin//auth: no objection
  kong expressions:
    plugins key-auth: {config: {key_names: [token]}}
it stays when the Secret goes:
  status:
    KongClusterPlugin//auth:
      - Programmed=False Retained | An earlier version is served instead - configFrom - Secret "settings" does not exist
  holds:
    KongClusterPlugin//auth: retained for missing KongClusterPlugin//auth configFrom
even after the settle time: nothing changes
broken plugins that were never in effect:
  status:
    KongClusterPlugin//fence:
      - Programmed=False Invalid | It cannot be used - config - must be an object
    KongClusterPlugin//log:
      - Programmed=False Invalid | It cannot be used - config - must be an object
  holds:
    KongClusterPlugin//fence: closed for invalid KongClusterPlugin//fence config
    KongClusterPlugin//log: closed for invalid KongClusterPlugin//log config
  broken globals:
    KongClusterPlugin//fence: a guard
    KongClusterPlugin//log: not a guard
