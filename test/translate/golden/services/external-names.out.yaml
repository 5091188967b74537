a name for loopback is refused:
  status:
    Ingress/default/app:
      - Programmed=False Invalid | The paths at fault answer 500, or are left out - Service default/web - spec.externalName - names a loopback or link-local address, which needs --allow-local-external-names
  warnings:
    Ingress/default/app: gone
  holds:
    Ingress/default/app: closed for invalid Service/default/web spec.externalName (rule 0)
    Service/default/web: closed for invalid Service/default/web spec.externalName
  kong traditional:
    plugins request-termination on default.app: {config: {status_code: 500}}
any other is the one target, on the port that the Ingress names:
  status:
    Ingress/default/app: no objection
  holds:
    Ingress/default/app: gone
    Service/default/web: gone
  kong traditional:
    services default.web.80: {host: web.default.80.svc}
    routes default.app to default.web.80: {paths: [/]}
    upstreams web.default.80.svc: {}
    targets outside.test.:80 on web.default.80.svc: {}
    routes default.app: gone
    plugins request-termination on default.app: gone
