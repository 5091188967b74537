{{- range $component := list "controller" "gateway" }}
{{- $budget := (get $.Values $component).disruptionBudget }}
{{- $limits := pick $budget "minAvailable" "maxUnavailable" }}
{{- if gt (len $limits) 1 }}{{ fail (printf "%s.disruptionBudget takes minAvailable or maxUnavailable, not both" $component) }}{{ end }}
{{- if $budget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "lockstep.metadata" (list $ . .) | nindent 2 }}
spec:
  {{- $limits | default (dict "maxUnavailable" 1) | toYaml | nindent 2 }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "lockstep.selector" (list $ .) | nindent 6 }}
{{- end }}
{{- end }}
