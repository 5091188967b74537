{{- range .Values.extraObjects }}
---
{{ toYaml . }}
{{- end }}
