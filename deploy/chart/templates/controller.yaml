{{- $values := .Values.controller }}
{{- if not $values.image.repository }}{{ fail "set controller.image.repository to where you pushed the image" }}{{ end }}
{{- $journal := $values.journal }}
{{- $stateful := eq $journal.storage "persistentVolume" }}
{{- /* The file being written may take the folder past its cap. */}}
{{- $journalRoom := printf "%dMi" (mul $journal.sizeMiB 2) }}

{{- $flags := dict
  "kong-admin-svc" (printf "%s/%s-admin" .Release.Namespace .Release.Name)
  "publish-service" (printf "%s/%s-proxy" .Release.Namespace .Release.Name)
  "election-id" .Release.Name
  "ingress-class" .Values.ingressClass
  "gateway-api-controller-name" .Values.controllerName
  "gateway-to-reconcile" .Values.onlyGateway
  "watch-namespace" (join "," .Values.watchNamespaces)
  "enable-controller-gwapi-listenerset" true
  "log-format" "json" }}
{{- if .Values.webhook.enabled }}{{ $_ := set $flags "admission-webhook-listen" ":8080" }}{{ end }}
{{- if .Values.provisioning.enabled }}{{ $_ := set $flags "provision-gateways" true }}{{ end }}
{{- $volumes := list }}
{{- if .Values.tls.generate }}
  {{- $_ := set $flags "issue-certificates" true }}
{{- else }}
  {{- $volumes = list (dict "name" "tls" "secret" (dict "secretName" (printf "%s-controller-tls" .Release.Name))) }}
  {{- $_ := merge $flags (dict
    "kong-admin-ca-cert-file" "/etc/lockstep/tls/ca.crt"
    "kong-admin-tls-client-cert-file" "/etc/lockstep/tls/tls.crt"
    "kong-admin-tls-client-key-file" "/etc/lockstep/tls/tls.key"
    "admission-webhook-cert-file" "/etc/lockstep/tls/tls.crt"
    "admission-webhook-key-file" "/etc/lockstep/tls/tls.key") }}
{{- end }}
{{- if ne $journal.storage "memory" }}
  {{- $_ := merge $flags (dict "journal-dir" "/var/lib/lockstep/journal" "journal-disk-mib" $journal.sizeMiB) }}
{{- end }}
{{- $fixed := list "election-id" "election-namespace" "watch-namespace" }}
{{- range $name, $value := $values.flags }}
  {{- if has $name $fixed }}
    {{- fail (printf "controller.flags.%s cannot be set, as the rights that the chart grants rest on it" $name) }}
  {{- end }}
  {{- $_ := set $flags $name $value }}
{{- end }}

{{- $env := list
  (dict "name" "POD_NAME" "valueFrom" (dict "fieldRef" (dict "fieldPath" "metadata.name")))
  (dict "name" "POD_NAMESPACE" "valueFrom" (dict "fieldRef" (dict "fieldPath" "metadata.namespace"))) }}
{{- range (include "lockstep.variables" $values.env | fromYaml).items }}
  {{- $flag := hasPrefix "CONTROLLER_" .name | ternary (trimPrefix "CONTROLLER_" .name | lower | replace "_" "-") "" }}
  {{- if or (has $flag $fixed) (has .name (list "POD_NAME" "POD_NAMESPACE")) }}
    {{- fail (printf "controller.env cannot set %s, as the rights that the chart grants rest on it" .name) }}
  {{- else if hasKey $values.flags $flag }}
    {{- fail (printf "controller.env has %s and controller.flags has %s: keep one" .name $flag) }}
  {{- end }}
  {{- /* A flag would win over the variable. */}}
  {{- $_ := unset $flags $flag }}
  {{- $env = append $env . }}
{{- end }}

{{- /* Whoever may read a pod sees its arguments, so these go through a Secret. */}}
{{- $secrets := dict }}
{{- range $name, $value := pick $flags "kong-admin-token" "kong-admin-header" "kong-admin-tls-client-key" "admission-webhook-key" "inspector-token" }}
  {{- $_ := unset $flags $name }}
  {{- $_ := set $secrets $name (include "lockstep.text" $value | b64enc) }}
  {{- $source := dict "secretKeyRef" (dict "name" (printf "%s-controller-flags" $.Release.Name) "key" $name) }}
  {{- $env = append $env (dict "name" (print "CONTROLLER_" (upper $name | replace "-" "_")) "valueFrom" $source) }}
{{- end }}

{{- if eq $journal.storage "emptyDir" }}
  {{- $volumes = append $volumes (dict "name" "journal" "emptyDir" (dict "sizeLimit" $journalRoom)) }}
{{- end }}
{{- $container := include "lockstep.controller" (list . $flags $env) | fromYaml }}
{{- $own := dict "serviceAccountName" (printf "%s-controller" .Release.Name) "volumes" $volumes "containers" (list $container) }}
{{- with $secrets }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "lockstep.metadata" (list $ "controller" "controller-flags") | nindent 2 }}
data:
  {{- toYaml . | nindent 2 }}
---
{{- end }}
apiVersion: apps/v1
kind: {{ ternary "StatefulSet" "Deployment" $stateful }}
metadata:
  {{- include "lockstep.metadata" (list . "controller" "controller") | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels:
      {{- include "lockstep.selector" (list . "controller") | nindent 6 }}
  {{- if $stateful }}
  serviceName: {{ .Release.Name }}-controller
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - metadata: { name: journal }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: {{ $journalRoom }} } }
        {{- with $journal.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- else }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  {{- end }}
  template:
    metadata:
      {{- $checksum := empty $secrets | ternary dict (dict "checksum/flags" (toJson $secrets | sha256sum)) }}
      {{- include "lockstep.podMetadata" (list . "controller" $checksum) | nindent 6 }}
    spec:
      {{- include "lockstep.podSpec" (list . "controller" $own) | nindent 6 }}
