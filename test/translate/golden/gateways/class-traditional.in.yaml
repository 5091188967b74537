- options: { flavors: [traditional] }

- step: features that need the expressions router are not claimed
- kind: GatewayClass
  metadata: { name: kong }
  spec: { controllerName: konghq.com/kic-gateway-controller }
