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

{{/*
A pod's spec, with what the user adds. Takes the context, a component, and the fields that the chart sets itself.
*/}}
{{- define "lockstep.podSpec" -}}
{{- $ := first . -}}
{{- $component := index . 1 -}}
{{- $values := get $.Values $component -}}
{{- $given := deepCopy $values.podSpec -}}
{{- $_ := set $given "containers" (concat ($given.containers | default list) $values.sidecars) -}}
{{- $main := (first (last .).containers).name -}}
{{- range $given.containers }}{{ if eq .name $main -}}
  {{- fail (printf "a sidecar cannot be named %s: change that container by %s.env, .resources and .volumeMounts" $main $component) -}}
{{- end }}{{ end -}}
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
{{- range $key, $list := pick $own "containers" "volumes" "readinessGates" -}}
  {{- $_ := set $spec $key (concat $list (get $given $key | default list)) -}}
{{- end -}}
{{- toYaml $spec -}}
{{- end }}

{{/* Helm reads every number as a float, and would print a large one with an exponent. */}}
{{- define "lockstep.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else }}{{ toJson . }}{{ end -}}
{{- end }}

{{/* Takes the context, a component and annotations. */}}
{{- define "lockstep.podMetadata" -}}
{{- $ := first . -}}
{{- $values := get $.Values (index . 1) -}}
{{- $labels := include "lockstep.selector" (initial .) | fromYaml -}}
{{- range $key, $value := $values.podLabels -}}
  {{- if hasKey $labels $key }}{{ fail (printf "podLabels cannot set %s, by which the chart finds its pods" $key) }}{{ end -}}
  {{- $_ := set $labels $key (include "lockstep.text" $value) -}}
{{- end -}}
{{- $annotations := last . -}}
{{- range $key, $value := $values.podAnnotations }}{{ $_ := set $annotations $key (include "lockstep.text" $value) }}{{ end -}}
{{- toYaml (dict "labels" $labels "annotations" $annotations) -}}
{{- end }}

{{/* Takes a list of variables as in a container, or a map from names to values, and gives the list as `items`. */}}
{{- define "lockstep.variables" -}}
{{- $items := list -}}
{{- range $key, $given := . -}}
  {{- $variable := kindIs "map" $given | ternary (deepCopy (default dict $given)) (dict "value" $given) -}}
  {{- if kindIs "string" $key }}{{ $_ := set $variable "name" $key }}{{ end -}}
  {{- if hasKey $variable "value" }}{{ $_ := set $variable "value" (include "lockstep.text" $variable.value) }}{{ end -}}
  {{- $items = append $items $variable -}}
{{- end -}}
{{- toYaml (dict "items" $items) -}}
{{- end }}

{{/* The end of the name of the companion plugin's ConfigMap. It follows the content, so a new version replaces the pods. */}}
{{- define "lockstep.pluginName" -}}
plugin-{{ (.Files.Glob "kong-plugin/*.lua").AsConfig | sha256sum | trunc 8 }}
{{- end }}
