{{- if .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "lockstep.metadata" (list . "controller" "controller") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "lockstep.selector" (list . "controller") | nindent 6 }}
  podMetricsEndpoints:
    # A held object keeps its own namespace label, by which an alert can find its team.
    - { port: metrics, honorLabels: true }
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "lockstep.metadata" (list . "controller" "controller") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- $job := printf "job=\"%s/%s-controller\"" .Release.Namespace .Release.Name }}
  {{- .Files.Get "alerts.yaml" | replace "job=\"lockstep\"" $job | fromYaml | toYaml | nindent 2 }}
{{- end }}
