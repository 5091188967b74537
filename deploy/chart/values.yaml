# See docs/operations.md.

# What this installation serves. Two in one cluster must not overlap.
ingressClass: kong
gatewayClass: kong
controllerName: konghq.com/kic-gateway-controller
# One Gateway, as namespace/name, in place of all of the class.
onlyGateway: ''
# In place of all namespaces. The release's own is added. Rights are then granted in these alone.
watchNamespaces: []
# Creates the IngressClass, and the GatewayClass if its CRD is installed.
createClasses: true

imagePullSecrets: []
# Runs both pods as user and group 1000. Turn it off on OpenShift, which assigns its own.
fixedUser: true

controller:
  image:
    # Required.
    repository: ''
    # By default the chart's appVersion.
    tag: ''
  replicas: 2
  # Any of docs/configuration.md, without the dashes in front: { log-level: debug, max-concurrent-pushes: 2 }
  flags: {}
  # Namespaces that hold the pods of dedicated fleets (docs/fleets.md).
  dedicatedFleetNamespaces: []
  journal:
    # memory: it ends with the process. emptyDir: it outlives a crash. persistentVolume: it outlives the pod, and the
    # controller becomes a StatefulSet.
    storage: emptyDir
    sizeMiB: 256
    storageClass: ''
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  podAnnotations: {}
  # Added to the pod's spec: nodeSelector, tolerations, affinity, priorityClassName and so on.
  podSpec: {}

gateway:
  image:
    repository: kong
    tag: '3.9'
  # null leaves the count to an autoscaler.
  replicas: 2
  routerFlavor: expressions
  workers: 2
  # Changes reach Kong in milliseconds, without a reload (docs/kong-plugin.md).
  companionPlugin: true
  # The largest configuration that Kong takes without that plugin. Its own default, 10m, is about 8,000 routes.
  maxConfigSize: 128m
  # How long a pod goes on taking new connections once it is told to stop, while load balancers catch up.
  drainSeconds: 15
  # How long the requests in flight then have.
  finishSeconds: 45
  # Also listens on IPv6.
  ipv6: false
  # For TCPRoute, TLSRoute and UDPRoute: [{ port: 5432, containerPort: 9000, protocol: TCP }]. The protocol is TCP, TLS
  # or UDP, and containerPort is above 1023.
  streams: []
  # Kong's settings, by their names in kong.conf: { log_level: warn }
  config: {}
  service:
    type: LoadBalancer
    annotations: {}
    # Added to the Service's spec: externalTrafficPolicy, loadBalancerClass and so on.
    spec: {}
  # For custom plugins. The volumes themselves go in podSpec.
  volumeMounts: []
  resources:
    requests: { cpu: 500m, memory: 512Mi }
  podAnnotations: {}
  podSpec: {}

tls:
  # Makes certificates at install and keeps them across upgrades. That takes a Helm that can read the cluster, so under
  # Argo CD or `helm template` turn this off and bring the two Secrets.
  generate: true

# Lets only the controller's pods connect to the Admin API.
networkPolicy: true

webhook:
  enabled: true
  # For tls.generate=false: the CA in PEM, or annotations by which something injects it.
  caBundle: ''
  annotations: {}

monitoring:
  # A PodMonitor and a PrometheusRule. They need the Prometheus Operator's CRDs.
  enabled: false
  labels: {}
