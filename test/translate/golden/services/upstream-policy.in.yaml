- options: { given: [web, ingress], flavors: [traditional] }

- step: a missing policy leaves Kong's defaults
- kind: Service
  metadata: { name: web, annotations: { konghq.com/upstream-policy: tuned } }
  spec: { ports: [{ port: 80 }] }

- step: hashing and health checks
- kind: KongUpstreamPolicy
  metadata: { name: tuned }
  spec:
    algorithm: consistent-hashing
    slots: 100
    hashOn: { header: x-user }
    hashOnFallback: { cookie: seat, cookiePath: /shop }
    healthchecks:
      threshold: 50
      active:
        type: https
        concurrency: 2
        timeout: 3
        httpPath: /healthz
        httpsSni: web.test
        httpsVerifyCertificate: false
        headers: { X-Probe: [kong] }
        healthy: { httpStatuses: [200], interval: 0, successes: 2 }
        unhealthy: { httpFailures: 3, tcpFailures: 4, timeouts: 5, interval: 0 }
      passive: { type: http, unhealthy: { httpStatuses: [503], httpFailures: 1 } }

- step: other things to hash on
- kind: KongUpstreamPolicy
  metadata: { name: tuned }
  spec: { algorithm: consistent-hashing, hashOn: { queryArg: user }, hashOnFallback: { uriCapture: id } }

- step: a broken edit leaves the earlier version
- kind: KongUpstreamPolicy
  metadata: { name: tuned }
  spec: { hashOn: { input: ip, header: x-user } }

- step: sticky sessions are for Kong to judge
  remove: [KongUpstreamPolicy/default/tuned]
  refusedByKong: true
- kind: KongUpstreamPolicy
  metadata: { name: sticky }
  spec: { algorithm: sticky-sessions, hashOn: { input: none }, stickySessions: { cookie: seat } }
- kind: Service
  metadata: { name: web, annotations: { konghq.com/upstream-policy: sticky } }
  spec: { ports: [{ port: 80 }] }

- step: and if it refuses them, traffic flows without the policy
  reject: { key: KongUpstreamPolicy/default/sticky, message: unknown field, parts: [] }
