- options: { given: [web, ingress], flavors: [traditional], settings: { drainSupport: true } }

- step: a terminating endpoint stays with weight 0, and one that is only unready goes
- kind: EndpointSlice
  metadata: { name: web-1, labels: { kubernetes.io/service-name: web } }
  addressType: IPv4
  ports: [{ port: 8080 }]
  endpoints:
    - { addresses: [127.0.0.11], conditions: { ready: false, terminating: true } }
    - { addresses: [127.0.0.12] }
    - { addresses: [127.0.0.13], conditions: { ready: false } }
