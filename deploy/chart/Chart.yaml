apiVersion: v2
name: lockstep
description: Lockstep, and a fleet of DB-less Kong gateways for it to configure
type: application
version: 0.1.0
appVersion: 0.1.0
# The gateways drain with a preStop sleep.
kubeVersion: '>=1.30.0-0'
