# For Kong's `ingress` chart: loads the companion plugin (docs/kong-plugin.md). It replaces the gateway pods.
# For the `kong` chart, leave out the `gateway:` level. First create the ConfigMap in the release's namespace:
#   lockstep kong-plugin --configmap | kubectl apply --namespace NAMESPACE -f -
# A list in a values file replaces the one before it, so copy any configMaps of your own into this one.
gateway:
  plugins:
    configMaps:
      - { name: lockstep-kong-plugin, pluginName: lockstep }
