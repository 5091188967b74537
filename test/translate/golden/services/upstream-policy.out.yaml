a missing policy leaves Kong's defaults:
  warnings:
    Service/default/web:
      - invalid KongUpstreamPolicy/default/tuned | KongUpstreamPolicy default/tuned does not exist
hashing and health checks:
  status:
    KongUpstreamPolicy/default/tuned on web: Accepted
  warnings:
    Service/default/web: gone
  kong traditional:
    upstreams web.default.80.svc: {algorithm: consistent-hashing, slots: 100, hash_on: header, hash_on_header: x_user, hash_on_cookie: seat, hash_on_cookie_path: /shop, hash_fallback: cookie, healthchecks: {active: {type: https, healthy: {http_statuses: [200], interval: 0, successes: 2}, unhealthy: {interval: 0, http_failures: 3, tcp_failures: 4, timeouts: 5}, concurrency: 2, timeout: 3, http_path: /healthz, https_sni: web.test, https_verify_certificate: false, headers: {X-Probe: [kong]}}, passive: {type: http, unhealthy: {http_statuses: [503], http_failures: 1}}, threshold: 50}}
other things to hash on:
  kong traditional:
    upstreams web.default.80.svc: {algorithm: consistent-hashing, hash_on: query_arg, hash_on_query_arg: user, hash_fallback: uri_capture, hash_fallback_uri_capture: id}
a broken edit leaves the earlier version:
  status:
    KongUpstreamPolicy/default/tuned on web:
      - Accepted
      - Programmed=False Retained | An earlier version is served instead - spec.hashOn - takes only one of input, header, cookie, queryArg and uriCapture
  warnings:
    Service/default/web:
      - invalid KongUpstreamPolicy/default/tuned spec.hashOn | takes only one of input, header, cookie, queryArg and uriCapture
  holds:
    KongUpstreamPolicy/default/tuned: retained for invalid KongUpstreamPolicy/default/tuned spec.hashOn
sticky sessions are for Kong to judge:
  status:
    KongUpstreamPolicy/default/sticky on web: Accepted
    KongUpstreamPolicy/default/tuned on web: gone
  warnings:
    Service/default/web: gone
  holds:
    KongUpstreamPolicy/default/tuned: gone
  kong traditional:
    upstreams web.default.80.svc: {algorithm: sticky-sessions, hash_on: none, sticky_sessions_cookie: seat, sticky_sessions_cookie_path: /}
and if it refuses them, traffic flows without the policy:
  status:
    KongUpstreamPolicy/default/sticky on web:
      - Accepted
      - Programmed=False Invalid | Kong's default balancing is used instead - unknown field
  warnings:
    Service/default/web:
      - rejected KongUpstreamPolicy/default/sticky | unknown field
  holds:
    KongUpstreamPolicy/default/sticky: closed for rejected KongUpstreamPolicy/default/sticky
  kong traditional:
    upstreams web.default.80.svc: {}
