{{- if .Values.gateway.companionPlugin }}
{{- $files := .Files.Glob "kong-plugin/*.lua" }}
{{- if not $files }}{{ fail "the chart's kong-plugin link leads nowhere: install from a whole checkout, or from helm package" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "lockstep.metadata" (list . "gateway" (include "lockstep.pluginName" .)) | nindent 2 }}
data:
  {{- $files.AsConfig | nindent 2 }}
{{- end }}
