a terminating endpoint stays with weight 0, and one that is only unready goes:
  kong traditional:
    targets 127.0.0.11:8080 on web.default.80.svc: {weight: 0}
    targets 127.0.0.12:8080 on web.default.80.svc: {}
