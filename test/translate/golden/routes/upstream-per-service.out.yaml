each service has an upstream of its own name:
  kong traditional:
    services httproute.default.app.0: {host: httproute.default.app.0}
    services httproute.default.app.1: {host: httproute.default.app.1}
    routes httproute.default.app.0.0 to httproute.default.app.0: {paths: ['~/a$(?:0-0-0){0}', /a/]}
    routes httproute.default.app.1.0 to httproute.default.app.1: {paths: ['~/b$(?:0-0-0){0}', /b/]}
    upstreams web.default.80.svc: {}
    upstreams httproute.default.app.0: {}
    upstreams httproute.default.app.1: {}
    upstreams app-5c65115916fe200a.default.split: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    targets 127.0.0.11:8080 on httproute.default.app.0: {}
    targets 127.0.0.11:8080 on httproute.default.app.1: {weight: 2}
    targets 127.0.0.21:8080 on httproute.default.app.1: {weight: 1}
    targets 127.0.0.22:8080 on httproute.default.app.1: {weight: 1}
    targets 127.0.0.11:8080 on app-5c65115916fe200a.default.split: {weight: 2}
    targets 127.0.0.21:8080 on app-5c65115916fe200a.default.split: {weight: 1}
    targets 127.0.0.22:8080 on app-5c65115916fe200a.default.split: {weight: 1}
