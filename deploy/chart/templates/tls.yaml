{{- range $component, $data := include "lockstep.tls" . | fromYaml }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "lockstep.metadata" (list $ $component (printf "%s-tls" $component)) | nindent 2 }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
