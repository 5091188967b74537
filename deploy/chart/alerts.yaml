# Prometheus rules. The chart puts its PodMonitor's job in the place of "lockstep". Each alert has a section in
# docs/operations.md. Standbys export the same series as the leader, so most rules ask the leader alone.
groups:
  - name: lockstep
    rules:
      - alert: LockstepNoLeader
        expr: absent(lockstep_leader{job="lockstep"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica leads, so no change reaches the gateways and no new gateway turns Ready.

      - alert: LockstepPushesHeld
        expr: lockstep_pushes_held{job="lockstep"} == 1 and on (instance) lockstep_leader{job="lockstep"} == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No edit may be pushed to fleet {{ $labels.fleet }}.

      - alert: LockstepGatewayBehind
        expr: >-
          lockstep_gateway_divergence_seconds{job="lockstep"} > 120
          unless on (instance, fleet, gateway) lockstep_gateway_left_alone{job="lockstep"} == 1
          and on (instance) lockstep_leader{job="lockstep"} == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Gateway {{ $labels.gateway }} has been behind for {{ $value | humanizeDuration }}.

      - alert: LockstepGatewayUnreachable
        expr: >-
          lockstep_gateway_state{job="lockstep", state="pending"}
          and on (instance) lockstep_leader{job="lockstep"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The Admin API of gateway {{ $labels.gateway }} does not answer.

      - alert: LockstepGatewayIncompatible
        expr: >-
          lockstep_gateway_state{job="lockstep", activity="incompatible"}
          and on (instance) lockstep_leader{job="lockstep"} == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Gateway {{ $labels.gateway }} cannot run what its fleet serves.

      - alert: LockstepPushesFailing
        expr: sum by (job, fleet, gateway, reason) (rate(lockstep_pushes_total{job="lockstep", outcome="failed"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Pushes to gateway {{ $labels.gateway }} keep failing ({{ $labels.reason }}).

      - alert: LockstepObjectHeld
        expr: >-
          lockstep_object_held_since_timestamp_seconds{job="lockstep"}
          and on (instance) lockstep_leader{job="lockstep"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.kind }} {{ $labels.name }} is not served as written ({{ $labels.state }}).'

      - alert: LockstepCertificateExpiring
        expr: min by (job, namespace, kind, name) (lockstep_certificate_expiry_timestamp_seconds{job="lockstep"}) - time() < 7 * 86400
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The certificate in {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has under a week left, or has expired.

      - alert: LockstepPaused
        expr: max by (job) (lockstep_paused{job="lockstep"}) == 1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Lockstep is still paused, and edits are not served.

      - alert: LockstepGatewayLeftAlone
        expr: max by (job, fleet, gateway) (lockstep_gateway_left_alone{job="lockstep"}) == 1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Gateway {{ $labels.gateway }} is still left alone, and its configuration is going stale.

      - alert: LockstepWatchStale
        expr: max by (job, instance) (lockstep_watch_stale_seconds{job="lockstep"}) > 120
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Replica {{ $labels.instance }} may have missed changes for {{ $value | humanizeDuration }}.

      - alert: LockstepStatusBacklog
        expr: lockstep_status_backlog{job="lockstep"} > 0 and on (instance) lockstep_leader{job="lockstep"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The status of {{ $value }} objects is waiting to be written.

      - alert: LockstepPromiseWeakened
        expr: max by (job, id, promise) (lockstep_promise_weakened{job="lockstep"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The set-up weakens the promise "{{ $labels.promise }}" ({{ $labels.id }}).
