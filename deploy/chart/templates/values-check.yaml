{{- if not .Values.provisioning }}
  {{- fail "some of the chart's default values are missing: use --reset-then-reuse-values in place of --reuse-values" }}
{{- end }}
{{- if and .Values.tls.generate (has (toString .Values.controller.flags.shadow) (list "true" "1")) }}
  {{- fail "a shadow writes nothing, so it cannot issue certificates: set tls.generate=false" }}
{{- end }}
