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
  # Those that hold a secret reach the pod through a Secret, and never as arguments.
  flags: {}
  # A list as in a container, or a map from names to values. CONTROLLER_LOG_LEVEL stands for the flag log-level.
  env:
  # As in a container. The chart's own flags, and `env`, win over these.
  envFrom: []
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
  # The volumes themselves go in podSpec.
  volumeMounts: []
  # Further containers of the pod.
  sidecars: []
  podLabels: {}
  podAnnotations: {}
  # Added to the pod's spec: nodeSelector, tolerations, affinity, initContainers and so on.
  podSpec: {}
  # Takes minAvailable or maxUnavailable. With neither, one pod may be down at a time.
  disruptionBudget:
    enabled: true

gateway:
  image:
    repository: kong
    tag: '3.9'
  # null leaves the count to an autoscaler of your own.
  replicas: 2
  # A HorizontalPodAutoscaler, in place of replicas.
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    # Of what Kong's container requests. 0 leaves that target out.
    targetCPUUtilizationPercentage: 70
    targetMemoryUtilizationPercentage: 0
    # As in the autoscaler's spec. These metrics add to the two above.
    metrics: []
    behavior: {}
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
  # As for the controller. KONG_LOG_LEVEL stands for the setting log_level, and `config` may name the others as $(NAME).
  env:
  envFrom: []
  # Kong's metrics of requests, latency and bandwidth, at /metrics on port 8100. It needs the CRD of KongClusterPlugin.
  metrics: false
  service:
    type: LoadBalancer
    labels: {}
    annotations: {}
    # Added to the Service's spec: externalTrafficPolicy, loadBalancerClass and so on. Ports are merged with the
    # chart's by name or number: { ports: [{ name: proxy, nodePort: 30080 }, { port: 443, nodePort: 30443 }] }
    spec: {}
  # For custom plugins. The volumes themselves go in podSpec.
  volumeMounts: []
  resources:
    requests: { cpu: 500m, memory: 512Mi }
  # The NetworkPolicy lets anyone reach the ports that these declare.
  sidecars: []
  podLabels: {}
  podAnnotations: {}
  podSpec: {}
  disruptionBudget:
    enabled: true

provisioning:
  # Lets the controller make a Gateway's own pods and Services (docs/fleets.md). For that it may create and change
  # Deployments, Services, Secrets and the like in every namespace that it watches.
  enabled: false
  # The class to create for such Gateways. It needs Gateway API's CRDs. Empty for none.
  gatewayClass: kong-provisioned
  # That class's parameters. The image, its pull secrets, companionPlugin, fixedUser and ipv6 are as above unless set here.
  parameters: {}

tls:
  # The controller issues and renews the certificates of the Admin API and the webhook. Turn it off to bring your own.
  generate: true

# Lets only the controller's pods connect to the Admin API.
networkPolicy: true

webhook:
  enabled: true
  # For tls.generate=false: the CA in PEM, or annotations by which something injects it.
  caBundle: ''
  annotations: {}

monitoring:
  # PodMonitors and a PrometheusRule. They need the Prometheus Operator's CRDs.
  enabled: false
  labels: {}

# Installed with the release, as they are written.
extraObjects: []
