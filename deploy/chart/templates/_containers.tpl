{{/* What both containers take from their values as it is. Takes those, and the container's own variables and mounts. */}}
{{- define "lockstep.container" -}}
{{- $values := first . -}}
env:
  {{- toYaml (index . 1) | nindent 2 }}
{{- with $values.envFrom }}
envFrom:
  {{- toYaml . | nindent 2 }}
{{- end }}
volumeMounts:
  {{- toYaml (concat (last .) $values.volumeMounts) | nindent 2 }}
resources:
  {{- toYaml $values.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes the context, the flags and the variables. */}}
{{- define "lockstep.controller" -}}
{{- $ := first . -}}
{{- $values := $.Values.controller -}}
{{- $mounts := list -}}
{{- if not $.Values.tls.generate -}}
  {{- $mounts = append $mounts (dict "name" "tls" "mountPath" "/etc/lockstep/tls" "readOnly" true) -}}
{{- end -}}
{{- if ne $values.journal.storage "memory" -}}
  {{- $mounts = append $mounts (dict "name" "journal" "mountPath" "/var/lib/lockstep") -}}
{{- end -}}
name: lockstep
image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default $.Chart.AppVersion) | quote }}
args:
  {{- range $name, $value := index . 1 }}
  {{- with include "lockstep.text" $value }}
  - {{ printf "--%s=%s" $name . | quote }}
  {{- end }}
  {{- end }}
ports:
  - { name: probes, containerPort: 10254 }
  - { name: metrics, containerPort: 10255 }
  {{- if $.Values.webhook.enabled }}
  - { name: webhook, containerPort: 8080 }
  {{- end }}
readinessProbe:
  httpGet: { path: /readyz, port: probes }
  periodSeconds: 2
  timeoutSeconds: 5
livenessProbe:
  httpGet: { path: /healthz, port: probes }
  timeoutSeconds: 10
  failureThreshold: 6
{{ include "lockstep.container" (list $values (last .) $mounts) }}
{{- end }}

{{/* Takes the context and the variables. */}}
{{- define "lockstep.kong" -}}
{{- $values := (first .).Values.gateway -}}
{{- $mounts := list
  (dict "name" "tls" "mountPath" "/etc/lockstep/tls" "readOnly" true)
  (dict "name" "prefix" "mountPath" "/kong_prefix")
  (dict "name" "tmp" "mountPath" "/tmp") -}}
{{- if $values.companionPlugin -}}
  {{- $mounts = append $mounts (dict "name" "lockstep-plugin" "mountPath" "/etc/lockstep/lua" "readOnly" true) -}}
{{- end -}}
name: kong
image: {{ printf "%s:%s" $values.image.repository $values.image.tag | quote }}
ports:
  - { name: proxy, containerPort: 8000 }
  - { name: proxy-tls, containerPort: 8443 }
  - { name: admin-tls, containerPort: 8444 }
  - { name: status, containerPort: 8100 }
# Kong stalls for seconds while it loads a large configuration, and must not lose its traffic for that.
readinessProbe:
  httpGet: { path: /status/ready, port: status }
  periodSeconds: 2
  timeoutSeconds: 10
livenessProbe:
  httpGet: { path: /status, port: status }
  timeoutSeconds: 10
  failureThreshold: 6
# The image's stop signal then has nginx finish the requests in flight.
lifecycle:
  preStop: { sleep: { seconds: {{ $values.drainSeconds }} } }
{{ include "lockstep.container" (list $values (last .) $mounts) }}
{{- end }}
