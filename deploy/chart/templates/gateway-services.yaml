{{- $values := .Values.gateway }}
{{- $service := $values.service }}
{{- if hasKey $service.spec "selector" }}{{ fail "gateway.service.spec cannot set the selector, which names the gateway's pods" }}{{ end }}

{{- $ports := list
  (dict "name" "proxy" "port" 80 "targetPort" 8000 "protocol" "TCP")
  (dict "name" "proxy-tls" "port" 443 "targetPort" 8443 "protocol" "TCP") }}
{{- range $values.streams }}
  {{- $name := printf "%s-%d" (lower .protocol) (int .port) }}
  {{- $protocol := eq .protocol "UDP" | ternary "UDP" "TCP" }}
  {{- $ports = append $ports (dict "name" $name "port" .port "targetPort" .containerPort "protocol" $protocol) }}
{{- end }}
{{- /* A port of the user's adds its fields to the one with that name, or with that number and protocol. Any other is added. */}}
{{- range $given := $service.spec.ports }}
  {{- $same := dict }}
  {{- range $ports }}
    {{- $sameNumber := and (eq (int .port) (int $given.port)) (eq .protocol ($given.protocol | default "TCP")) }}
    {{- if or (eq .name ($given.name | default "")) (and $sameNumber (not $same)) }}{{ $same = . }}{{ end }}
  {{- end }}
  {{- if $same }}
    {{- $_ := mergeOverwrite $same $given }}
  {{- else if $given.port }}
    {{- $defaults := dict "name" (printf "port-%d" (int $given.port)) "protocol" "TCP" "targetPort" $given.port }}
    {{- $ports = append $ports (mergeOverwrite $defaults $given) }}
  {{- else }}
    {{- fail (printf "gateway.service.spec.ports has %s, which has no port number and no name of the chart's" (toJson $given)) }}
  {{- end }}
{{- end }}
{{- range $ports }}{{ if has (toString .targetPort) (list "8444" "admin-tls") }}
  {{- fail "gateway.service.spec.ports cannot publish the Admin API" }}
{{- end }}{{ end }}
apiVersion: v1
kind: Service
metadata:
  {{- include "lockstep.metadata" (list . "gateway" "proxy") | nindent 2 }}
    {{- with $service.labels }}{{ toYaml . | nindent 4 }}{{ end }}
  annotations:
    {{- toYaml $service.annotations | nindent 4 }}
spec:
  {{- $own := dict "ports" $ports "selector" (include "lockstep.selector" (list . "gateway") | fromYaml) "type" ($service.spec.type | default $service.type) }}
  {{- toYaml (merge $own (omit $service.spec "ports")) | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "lockstep.metadata" (list . "gateway" "admin") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "lockstep.selector" (list . "gateway") | nindent 4 }}
  ports:
    - { name: admin-tls, port: 8444 }
{{- if .Values.networkPolicy }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "lockstep.metadata" (list . "gateway" "admin") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "lockstep.selector" (list . "gateway") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: 8100
        {{- range $ports }}
        - {{ toJson (dict "port" .targetPort "protocol" .protocol) }}
        {{- end }}
        {{- range concat $values.sidecars ($values.podSpec.containers | default list) ($values.podSpec.initContainers | default list) }}
        {{- range .ports }}
        - {{ toJson (dict "port" .containerPort "protocol" (.protocol | default "TCP")) }}
        {{- end }}
        {{- end }}
    - ports:
        - port: 8444
      from:
        - podSelector:
            matchLabels:
              {{- include "lockstep.selector" (list . "controller") | nindent 14 }}
{{- end }}
