groups are filled in, and only for the Ingress that asks:
  status:
    Ingress/default/app: no objection
    Ingress/default/plain: no objection
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    routes default.app.web..80 to default.web.80: {paths: ['~/(\w+)/(.*)(?:0-0-0){0}']}
    routes default.plain.web.a.test.80 to default.web.80: {hosts: [a.test], paths: [/]}
    upstreams web.default.80.svc: {}
    targets 127.0.0.11:8080 on web.default.80.svc: {}
    plugins request-transformer on default.app.web..80: {config: {replace: {uri: '/v2/$(uri_captures[2])/$(uri_captures[1])'}}}
text stays text:
  kong traditional:
    plugins request-transformer on default.app.web..80: {config: {replace: {uri: /$5/%24(os.time())}}}
it joins the owner's own transformer:
  status:
    KongPlugin/default/stamp: no objection
  kong traditional:
    plugins request-transformer on default.app.web..80: {config: {add: {headers: [x-stamp:1]}, replace: {uri: /}}}
a stray dollar is refused:
  status:
    Ingress/default/app:
      - Programmed=False Retained | An earlier version is served instead - metadata.annotations[konghq.com/rewrite] - a "$" must come before the number of a group, or be written "\$"
  holds:
    Ingress/default/app: retained for invalid Ingress/default/app metadata.annotations[konghq.com/rewrite]
