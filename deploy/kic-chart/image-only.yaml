# For Kong's `ingress` chart: runs Lockstep in the place of KIC, and changes nothing else. The gateway pods stay as they
# are. docs/migrating-from-kic.md says which promises that weakens.
controller:
  ingressController:
    image:
      repository: registry.example.com/lockstep
      tag: 0.1.0
      # The chart chooses rights, ports and webhook rules by KIC's version.
      effectiveSemver: 3.5.0
