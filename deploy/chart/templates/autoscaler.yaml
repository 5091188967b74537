{{- with .Values.gateway.autoscaling }}
{{- if .enabled }}
{{- $metrics := list }}
{{- range $resource, $percent := dict "cpu" .targetCPUUtilizationPercentage "memory" .targetMemoryUtilizationPercentage }}
  {{- if $percent }}
    {{- if not (or (dig "requests" $resource "" $.Values.gateway.resources) (dig "limits" $resource "" $.Values.gateway.resources)) }}
      {{- fail (printf "gateway.autoscaling aims at a share of gateway.resources.requests.%s, which is not set" $resource) }}
    {{- end }}
    {{- $target := dict "type" "Utilization" "averageUtilization" $percent }}
    {{- /* Kong's alone, since a sidecar that requests nothing would leave the pod's share undefined. */}}
    {{- $source := dict "name" $resource "container" "kong" "target" $target }}
    {{- $metrics = append $metrics (dict "type" "ContainerResource" "containerResource" $source) }}
  {{- end }}
{{- end }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "lockstep.metadata" (list $ "gateway" "gateway") | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ $.Release.Name }}-gateway }
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    {{- toYaml (concat $metrics .metrics) | nindent 4 }}
  {{- with .behavior }}
  behavior:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
