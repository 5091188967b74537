- options: { given: [ingress], flavors: [traditional] }

- step: a name for loopback is refused
- { kind: Service, metadata: { name: web }, spec: { type: ExternalName, externalName: localhost } }

- step: any other is the one target, on the port that the Ingress names
- { kind: Service, metadata: { name: web }, spec: { type: ExternalName, externalName: outside.test. } }
