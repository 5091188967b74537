{{- $values := .Values.gateway }}

{{- $listens := dict "proxy" (list "8000" "8443 http2 ssl") "admin" (list "8444 ssl") "status" (list "8100") "stream" list }}
{{- range $values.streams }}
  {{- $listen := print (int .containerPort) (get (dict "TLS" " ssl" "UDP" " udp reuseport") .protocol) }}
  {{- $_ := set $listens "stream" (append $listens.stream $listen) }}
{{- end }}

{{- $config := dict
  "database" "off"
  "prefix" "/kong_prefix"
  "router_flavor" $values.routerFlavor
  "nginx_worker_processes" $values.workers
  "port_maps" "80:8000, 443:8443"
  "admin_ssl_cert" "/etc/lockstep/tls/tls.crt"
  "admin_ssl_cert_key" "/etc/lockstep/tls/tls.key"
  "nginx_admin_ssl_client_certificate" "/etc/lockstep/tls/ca.crt"
  "nginx_admin_ssl_verify_client" "on"
  "nginx_admin_client_max_body_size" $values.maxConfigSize
  "nginx_admin_client_body_buffer_size" $values.maxConfigSize
  "admin_gui_listen" "off"
  "anonymous_reports" "off"
  "admin_access_log" "off"
  "admin_error_log" "/dev/stderr"
  "proxy_access_log" "/dev/stdout"
  "proxy_error_log" "/dev/stderr"
  "proxy_stream_access_log" "/dev/stdout basic"
  "proxy_stream_error_log" "/dev/stderr"
  "status_error_log" "/dev/stderr" }}
{{- range $role, $ports := $listens }}
  {{- $entries := list }}
  {{- range $ports }}
    {{- $entries = append $entries (print "0.0.0.0:" .) }}
    {{- if $values.ipv6 }}{{ $entries = append $entries (print "[::]:" .) }}{{ end }}
  {{- end }}
  {{- $_ := set $config (print $role "_listen") (join ", " $entries | default "off") }}
{{- end }}
{{- /* YAML reads a bare on or off as a boolean. */}}
{{- range $name, $value := $values.config }}
  {{- if kindIs "bool" $value }}{{ $value = ternary "on" "off" $value }}{{ end }}
  {{- $_ := set $config (lower $name) $value }}
{{- end }}
{{- $env := list }}
{{- range (include "lockstep.variables" $values.env | fromYaml).items }}
  {{- $setting := hasPrefix "KONG_" .name | ternary (trimPrefix "KONG_" .name | lower) "" }}
  {{- if hasKey $values.config $setting }}
    {{- fail (printf "gateway.env has %s and gateway.config has %s: keep one" .name $setting) }}
  {{- else if and $setting (not .valueFrom) }}
    {{- $_ := set $config $setting (.value | default "") }}
  {{- else if and $values.companionPlugin (has $setting (list "plugins" "lua_package_path")) }}
    {{- fail (printf "gateway.env must give %s as a plain value, so that the companion plugin can join it" .name) }}
  {{- else }}
    {{- $_ := unset $config $setting }}
    {{- $env = append $env . }}
  {{- end }}
{{- end }}

{{- $volumes := list
  (dict "name" "tls" "secret" (dict "secretName" (printf "%s-gateway-tls" .Release.Name)))
  (dict "name" "prefix" "emptyDir" dict)
  (dict "name" "tmp" "emptyDir" dict) }}

{{- /* The companion plugin joins whatever plugins the user has named. */}}
{{- if $values.companionPlugin }}
  {{- $plugins := $config.plugins | default "bundled" | nospace | splitList "," }}
  {{- $_ := set $config "plugins" (append (without $plugins "off" "lockstep") "lockstep" | join ",") }}
  {{- $_ := set $config "lua_package_path" (print "/etc/lockstep/lua/?.lua;" ($config.lua_package_path | default "./?.lua;./?/init.lua;;")) }}
  {{- $items := list }}
  {{- range $path, $_ := .Files.Glob "kong-plugin/*.lua" }}
    {{- $items = append $items (dict "key" (base $path) "path" (print "kong/plugins/lockstep/" (base $path))) }}
  {{- end }}
  {{- $source := dict "name" (printf "%s-%s" .Release.Name (include "lockstep.pluginName" .)) "items" $items }}
  {{- $volumes = append $volumes (dict "name" "lockstep-plugin" "configMap" $source) }}
{{- end }}
{{- /* These come last, so that they can name the user's variables as $(NAME). */}}
{{- range $name, $value := $config }}
  {{- $env = append $env (dict "name" (print "KONG_" (upper $name)) "value" (include "lockstep.text" $value)) }}
{{- end }}
{{- $own := dict
  "containers" (list (include "lockstep.kong" (list . $env) | fromYaml))
  "automountServiceAccountToken" false
  "readinessGates" (list (dict "conditionType" "lockstep.internal/serving"))
  "terminationGracePeriodSeconds" (add $values.drainSeconds $values.finishSeconds)
  "volumes" $volumes }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "lockstep.metadata" (list . "gateway" "gateway") | nindent 2 }}
spec:
  {{- if not (or $values.autoscaling.enabled (kindIs "invalid" $values.replicas)) }}
  replicas: {{ $values.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "lockstep.selector" (list . "gateway") | nindent 6 }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  template:
    metadata:
      {{- include "lockstep.podMetadata" (list . "gateway" dict) | nindent 6 }}
    spec:
      {{- include "lockstep.podSpec" (list . "gateway" $own) | nindent 6 }}
