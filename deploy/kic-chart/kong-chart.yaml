# For Kong's `kong` chart, where the controller is a container in each gateway pod: runs Lockstep in the place of KIC.
# It replaces those pods. The other files here are for the `ingress` chart, and this chart would ignore them.
ingressController:
  image:
    repository: registry.example.com/lockstep
    tag: 0.1.0
    # The chart chooses rights, ports and webhook rules by KIC's version.
    effectiveSemver: 3.5.0
