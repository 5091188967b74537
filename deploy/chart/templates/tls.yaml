{{- /* Helm would delete the Secrets that it once made, or fail to roll back. So they stay as the controller has them. */}}
{{- range list "controller" "gateway" }}
{{- $found := lookup "v1" "Secret" $.Release.Namespace (printf "%s-%s-tls" $.Release.Name .) }}
{{- $annotations := dig "metadata" "annotations" dict $found }}
{{- if and $.Values.tls.generate (hasKey $annotations "meta.helm.sh/release-name") }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "lockstep.metadata" (list $ . (printf "%s-tls" .)) | nindent 2 }}
  annotations: { helm.sh/resource-policy: keep }
type: {{ $found.type }}
data:
  {{- toYaml (pick $found.data "ca.crt" "tls.crt" "tls.key") | nindent 2 }}
{{- end }}
{{- end }}
