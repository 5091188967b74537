- kind: Service
  metadata: { name: web }
  spec: { ports: [{ port: 80 }] }
- kind: EndpointSlice
  metadata: { name: web-1, labels: { kubernetes.io/service-name: web } }
  addressType: IPv4
  ports: [{ port: 8080 }]
  endpoints: [{ addresses: [127.0.0.11] }]
- kind: Service
  metadata: { name: api }
  spec: { ports: [{ port: 80 }] }
- kind: EndpointSlice
  metadata: { name: api-1, labels: { kubernetes.io/service-name: api } }
  addressType: IPv4
  ports: [{ port: 8080 }]
  endpoints: [{ addresses: [127.0.0.21] }, { addresses: [127.0.0.22] }]
