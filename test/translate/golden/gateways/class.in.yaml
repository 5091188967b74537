- options: { settings: { onlyGateway: default/chosen } }

- step: only classes with our controller name are judged
- kind: GatewayClass
  metadata: { name: kong }
  spec: { controllerName: konghq.com/kic-gateway-controller }
- kind: GatewayClass
  metadata: { name: other }
  spec: { controllerName: example.com/other }

- step: parameters are refused
- kind: GatewayClass
  metadata: { name: tuned }
  spec: { controllerName: konghq.com/kic-gateway-controller, parametersRef: { group: '', kind: ConfigMap, name: x } }

- step: only the chosen Gateway is ours
- kind: Gateway
  metadata: { name: chosen }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP }
- kind: Gateway
  metadata: { name: spare }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP }
