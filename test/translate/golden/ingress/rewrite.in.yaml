- options: { given: [web], flavors: [traditional], settings: { rewriteUris: true } }

- step: groups are filled in, and only for the Ingress that asks
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/rewrite: /v2/$2/$1 } }
  spec: &spec
    ingressClassName: kong
    rules:
      [{ http: { paths: [{ path: '/~/(\w+)/(.*)', backend: &web { service: { name: web, port: { number: 80 } } } }] } }]
- kind: Ingress
  metadata: { name: plain }
  spec: { ingressClassName: kong, rules: [{ host: a.test, http: { paths: [{ backend: *web }] } }] }

- step: text stays text
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/rewrite: '/\$5/\$(os.time())' } }
  spec: *spec

- step: it joins the owner's own transformer
- kind: KongPlugin
  metadata: { name: stamp }
  plugin: request-transformer
  config: { add: { headers: ['x-stamp:1'] } }
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/rewrite: '', konghq.com/plugins: stamp } }
  spec: *spec

- step: a stray dollar is refused
- kind: Ingress
  metadata: { name: app, annotations: { konghq.com/rewrite: /$name, konghq.com/plugins: stamp } }
  spec: *spec
