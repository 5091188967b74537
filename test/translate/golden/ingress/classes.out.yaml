the annotation counts before the field, and an Ingress with neither is not ours:
  status:
    Ingress/default/annotated: no objection
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    routes default.annotated.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
until our class is the default, here with parameters that do not exist:
  status:
    Ingress/default/classless: no objection
  warnings:
    Ingress/default/classless:
      - invalid Ingress/default/classless spec.rules[0].http.paths[0].path | is matched as it is written - a pattern needs the pathType ImplementationSpecific, and "/~" first
    IngressClass//kong:
      - invalid IngressClass//kong spec.parameters | IngressClassParameters kong/tuned does not exist, so the defaults apply
  kong traditional:
    routes default.classless.web.c.test.80 to default.web.80: {hosts: [c.test], paths: ['/v[12]']}
the parameters have patterns detected, and Services reached by their names:
  warnings:
    Ingress/default/classless: gone
    IngressClass//kong: gone
  kong traditional:
    routes default.classless.web.c.test.80 to default.web.80: {hosts: [c.test], paths: ['~/v[12](?:1-0-0){0}']}
    targets web.default.svc:80 on web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: gone
