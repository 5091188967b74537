{{- range list "controller" "gateway" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "lockstep.metadata" (list $ . .) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "lockstep.selector" (list $ .) | nindent 6 }}
{{- end }}
