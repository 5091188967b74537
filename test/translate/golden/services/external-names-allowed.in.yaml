- options: { given: [ingress], flavors: [traditional], settings: { allowLocalExternalNames: true } }

- step: the flag allows loopback
- { kind: Service, metadata: { name: web }, spec: { type: ExternalName, externalName: localhost } }
