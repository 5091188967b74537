- options: { given: [class, edge, web] }

- step: by annotation, on a Service and by ExtensionRef
- kind: KongPlugin
  metadata: { name: auth }
  plugin: key-auth
  instance_name: door
  protocols: [https]
- kind: KongPlugin
  metadata: { name: off }
  plugin: cors
  disabled: true
- kind: KongPlugin
  metadata: { name: limit }
  plugin: rate-limiting
  config: { minute: 5 }
- kind: KongClusterPlugin
  metadata: { name: log, annotations: { kubernetes.io/ingress.class: kong } }
  plugin: file-log
  config: { path: /dev/null }
- kind: KongPlugin
  metadata: { name: unused }
  plugin: acl
- kind: Service
  metadata: { name: web, annotations: { konghq.com/plugins: 'log' } }
  spec: { ports: [{ port: 80 }] }
- kind: HTTPRoute
  metadata: { name: app, annotations: { konghq.com/plugins: 'auth, off, auth' } }
  spec:
    parentRefs: [{ name: edge }]
    rules:
      - { matches: [{ path: { value: /a } }], backendRefs: [{ name: web, port: 80 }] }
      - {
          matches: [{ path: { value: /b } }],
          filters:
            [{ type: ExtensionRef, extensionRef: { group: configuration.konghq.com, kind: KongPlugin, name: limit } }],
          backendRefs: [{ name: web, port: 80 }],
        }

- step: a KongPlugin hides a KongClusterPlugin of its name
- kind: KongPlugin
  metadata: { name: log }
  plugin: syslog
