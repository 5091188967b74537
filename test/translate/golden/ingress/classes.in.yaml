- options: { given: [web], flavors: [traditional] }

- step: the annotation counts before the field, and an Ingress with neither is not ours
- kind: Ingress
  metadata: { name: annotated, annotations: { kubernetes.io/ingress.class: kong } }
  spec:
    ingressClassName: nginx
    rules: [{ host: a.test, http: { paths: [{ backend: &web { service: { name: web, port: { number: 80 } } } }] } }]
- kind: Ingress
  metadata: { name: foreign, annotations: { kubernetes.io/ingress.class: nginx } }
  spec: { ingressClassName: kong, rules: [{ host: b.test, http: { paths: [{ backend: *web }] } }] }
- kind: Ingress
  metadata: { name: classless }
  spec: { rules: [{ host: c.test, http: { paths: [{ path: '/v[12]', backend: *web }] } }] }

- step: until our class is the default, here with parameters that do not exist
- kind: IngressClass
  metadata: { name: kong, annotations: { ingressclass.kubernetes.io/is-default-class: 'true' } }
  spec:
    controller: ingress-controllers.konghq.com/kong
    parameters: { apiGroup: configuration.konghq.com, kind: IngressClassParameters, namespace: kong, name: tuned }

- step: the parameters have patterns detected, and Services reached by their names
- kind: IngressClassParameters
  metadata: { name: tuned, namespace: kong }
  spec: { enableLegacyRegexDetection: true, serviceUpstream: true }
