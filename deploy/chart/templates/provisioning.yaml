{{- if and .Values.provisioning.enabled .Values.provisioning.gatewayClass }}
{{- $gateway := .Values.gateway }}
{{- $inherited := dict
  "image" (printf "%s:%s" $gateway.image.repository $gateway.image.tag)
  "companionPlugin" $gateway.companionPlugin
  "fixedUser" .Values.fixedUser
  "ipv6" $gateway.ipv6 }}
{{- with .Values.imagePullSecrets }}{{ $_ := set $inherited "podSpec" (dict "imagePullSecrets" .) }}{{ end }}
{{- $label := get .Values.controller.flags "configmap-label-selector" | default "konghq.com/configmap" }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "lockstep.metadata" (list . "controller" "provisioning") | nindent 2 }}
    {{ $label }}: "true"
data:
  lockstep.yaml: {{ mergeOverwrite $inherited .Values.provisioning.parameters | toYaml | quote }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: {{ quote .Values.provisioning.gatewayClass }}
  annotations:
    lockstep.internal/fleet: provisioned
spec:
  controllerName: {{ quote .Values.controllerName }}
  parametersRef: { group: "", kind: ConfigMap, namespace: {{ quote .Release.Namespace }}, name: {{ .Release.Name }}-provisioning }
{{- end }}
