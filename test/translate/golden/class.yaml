- kind: GatewayClass
  metadata: { name: kong }
  spec: { controllerName: konghq.com/kic-gateway-controller }
