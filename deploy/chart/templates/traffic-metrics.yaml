{{- if .Values.gateway.metrics }}
apiVersion: configuration.konghq.com/v1
kind: KongClusterPlugin
metadata:
  name: lockstep.{{ .Release.Namespace }}.{{ .Release.Name }}.prometheus
  labels: { global: "true" }
  annotations:
    kubernetes.io/ingress.class: {{ quote .Values.ingressClass }}
plugin: prometheus
config:
  status_code_metrics: true
  latency_metrics: true
  bandwidth_metrics: true
{{- if .Values.monitoring.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "lockstep.metadata" (list . "gateway" "gateway") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "lockstep.selector" (list . "gateway") | nindent 6 }}
  podMetricsEndpoints:
    - { port: status }
{{- end }}
{{- end }}
