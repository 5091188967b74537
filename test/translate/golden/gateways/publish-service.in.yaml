- options:
    {
      given: [class, web],
      settings: { publishService: kong/proxy },
      kongListens: [{ port: 8000, ssl: false }, { port: 8443, ssl: true }],
    }

- step: no address yet
- kind: Service
  metadata: { name: proxy, namespace: kong }
  spec:
    {
      ports:
        [
          { name: a, port: 80, targetPort: 8000 },
          { name: b, port: 8080, targetPort: 8001 },
          { name: c, port: 81, targetPort: 8443 },
        ],
      type: LoadBalancer,
    }
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP }

- step: a late address arrives
- kind: Service
  metadata: { name: proxy, namespace: kong }
  spec:
    {
      ports:
        [
          { name: a, port: 80, targetPort: 8000 },
          { name: b, port: 8080, targetPort: 8001 },
          { name: c, port: 81, targetPort: 8443 },
        ],
      type: LoadBalancer,
    }
  status: { loadBalancer: { ingress: [{ ip: 127.0.0.2 }, { hostname: lb.test }] } }

- step: a port that the Service lacks is not served
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: http, port: 80, protocol: HTTP }
      - { name: lacking, port: 90, protocol: HTTP }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge, sectionName: lacking }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }

- step: what Kong listens on shapes status only
- kind: Gateway
  metadata: { name: edge }
  spec:
    gatewayClassName: kong
    listeners:
      - { name: unheard, port: 8080, protocol: HTTP }
      - { name: tls-port, port: 81, protocol: HTTP }
- kind: HTTPRoute
  metadata: { name: app }
  spec:
    parentRefs: [{ name: edge, sectionName: unheard }]
    rules:
      - { backendRefs: [{ name: web, port: 80 }] }
