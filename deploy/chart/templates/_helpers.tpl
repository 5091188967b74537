{{/* For objects outside any namespace, so that two releases of one name do not collide. */}}
{{- define "lockstep.clusterName" -}}
lockstep:{{ .Release.Namespace }}:{{ .Release.Name }}
{{- end }}

{{/* Takes the context and a component. */}}
{{- define "lockstep.selector" -}}
app.kubernetes.io/name: lockstep
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes the context, a component, and the end of the name. */}}
{{- define "lockstep.metadata" -}}
{{- $ := first . -}}
name: {{ $.Release.Name }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "lockstep.selector" (initial .) | nindent 2 }}
{{- end }}

{{- define "lockstep.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: { drop: [ALL] }
{{- end }}

{{/* All of a pod's spec but its containers. Takes the context, a component, and the fields that it sets itself. */}}
{{- define "lockstep.podSpec" -}}
{{- $ := first . -}}
{{- $given := deepCopy (get $.Values (index . 1)).podSpec -}}
{{- $selector := dict "matchLabels" (include "lockstep.selector" (initial .) | fromYaml) -}}
{{- $spread := list -}}
{{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" -}}
  {{- $spread = append $spread (dict "topologyKey" . "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway" "labelSelector" $selector) -}}
{{- end -}}
{{- $security := dict "runAsNonRoot" true "runAsUser" 1000 "runAsGroup" 1000 "fsGroup" 1000 "seccompProfile" (dict "type" "RuntimeDefault") -}}
{{- if not $.Values.fixedUser }}{{ $security = omit $security "runAsUser" "runAsGroup" "fsGroup" }}{{ end -}}
{{- $spec := dict "enableServiceLinks" false "imagePullSecrets" $.Values.imagePullSecrets "securityContext" $security "topologySpreadConstraints" $spread -}}
{{- $own := last . -}}
{{- range list $own $given }}{{ range $key, $value := . }}{{ $_ := set $spec $key $value }}{{ end }}{{ end -}}
{{- /* The pod needs its own entries in these lists, whatever the user adds. */ -}}
{{- range $key, $list := pick $own "volumes" "readinessGates" -}}
  {{- $_ := set $spec $key (concat $list (get $given $key | default list)) -}}
{{- end -}}
{{- toYaml $spec -}}
{{- end }}

{{/* Helm reads every number as a float, and would print a large one with an exponent. */}}
{{- define "lockstep.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else }}{{ toJson . }}{{ end -}}
{{- end }}

{{/*
The data of both TLS Secrets, by component: as they are in the cluster, or else new. They are made once for each
rendering, and kept in .Values, which all templates share.
*/}}
{{- define "lockstep.tls" -}}
{{- if and .Values.tls.generate (not .Values.tls.made) -}}
  {{- $name := .Release.Name -}}
  {{- $namespace := .Release.Namespace -}}
  {{- $hosts := dict "gateway" (printf "*.%s-admin.%s.svc" $name $namespace) "controller" (printf "%s-webhook.%s.svc" $name $namespace) -}}
  {{- $made := dict -}}
  {{- range $component, $_ := $hosts -}}
    {{- with (lookup "v1" "Secret" $namespace (printf "%s-%s-tls" $name $component)).data }}{{ $_ := set $made $component . }}{{ end -}}
  {{- end -}}
  {{- if lt (len $made) 2 -}}
    {{- $ca := genCA "lockstep-ca" 3650 -}}
    {{- range $component, $host := $hosts -}}
      {{- $pair := genSignedCert $component nil (list $host) 3650 $ca -}}
      {{- $_ := set $made $component (dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key)) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set .Values.tls "made" $made -}}
{{- end -}}
{{- .Values.tls.made | default dict | toYaml -}}
{{- end }}

{{/* Both programs read their certificates once, so a new CA replaces the pods. Takes the context and a component. */}}
{{- define "lockstep.podMetadata" -}}
{{- $ := first . -}}
labels:
  {{- include "lockstep.selector" . | nindent 2 }}
annotations:
  checksum/ca: {{ include "lockstep.tls" $ | fromYaml | dig "gateway" "ca.crt" "" | sha256sum | quote }}
  {{- with (get $.Values (last .)).podAnnotations }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end }}

{{/* The end of the name of the companion plugin's ConfigMap. It follows the content, so a new version replaces the pods. */}}
{{- define "lockstep.pluginName" -}}
plugin-{{ (.Files.Glob "kong-plugin/*.lua").AsConfig | sha256sum | trunc 8 }}
{{- end }}
