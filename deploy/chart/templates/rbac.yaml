{{- define "lockstep.rules.cluster" }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [list]
- apiGroups: [networking.k8s.io]
  resources: [ingressclasses]
  verbs: [list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gatewayclasses]
  verbs: [get, list, watch]
- apiGroups: [configuration.konghq.com]
  resources: [kongclusterplugins, konglicenses, kongvaults]
  verbs: [get, list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gatewayclasses/status]
  verbs: [update]
- apiGroups: [configuration.konghq.com]
  resources: [kongclusterplugins/status, kongvaults/status]
  verbs: [update]
{{- if and .Values.tls.generate .Values.webhook.enabled }}
# To keep its CA current.
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [lockstep.{{ .Release.Namespace }}.{{ .Release.Name }}]
  verbs: [get, update]
{{- end }}
{{- end }}

{{- define "lockstep.rules.events" }}
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}

{{- define "lockstep.rules.watched" }}
- apiGroups: [""]
  resources: [services, secrets, configmaps]
  verbs: [list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [referencegrants]
  verbs: [list, watch]
- apiGroups: [configuration.konghq.com]
  resources: [ingressclassparameterses]
  verbs: [list, watch]
{{- range $group, $resources := dict
  "networking.k8s.io" (list "ingresses")
  "gateway.networking.k8s.io" (list "gateways" "listenersets" "backendtlspolicies" "httproutes" "grpcroutes" "tcproutes" "tlsroutes" "udproutes")
  "configuration.konghq.com" (list "kongplugins" "kongconsumers" "kongupstreampolicies") }}
- apiGroups: [{{ $group }}]
  resources: [{{ join ", " $resources }}]
  verbs: [get, list, watch]
- apiGroups: [{{ $group }}]
  resources: [{{ join "/status, " $resources }}/status]
  verbs: [update]
{{- end }}
# Not served, but each one is told so by an Event.
- apiGroups: [configuration.konghq.com]
  resources: [tcpingresses, udpingresses, kongingresses, kongconsumergroups, kongcustomentities]
  verbs: [list]
- apiGroups: [incubator.ingress-controller.konghq.com]
  resources: [kongservicefacades]
  verbs: [list]
{{- include "lockstep.rules.events" . }}
{{- if .Values.provisioning.enabled }}
{{- include "lockstep.rules.fleet" . }}
{{- range $group, $resources := dict
  "" (list "secrets" "configmaps" "services")
  "apps" (list "deployments")
  "networking.k8s.io" (list "networkpolicies")
  "policy" (list "poddisruptionbudgets") }}
- apiGroups: [{{ quote $group }}]
  resources: {{ toJson $resources }}
  verbs: [get, list, watch, create, patch, delete]
{{- end }}
{{- end }}
{{- end }}

{{- define "lockstep.rules.fleet" }}
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch]
# The readiness gate.
- apiGroups: [""]
  resources: [pods/status]
  verbs: [update]
{{- end }}

{{- /* RBAC cannot tie a create to a name. */}}
{{- define "lockstep.rules.state" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ quote .Release.Name }}]
  verbs: [get, update]
- apiGroups: [""]
  resources: [configmaps, secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps, secrets]
  {{- /* Each dedicated fleet has a ledger too, under a name that is not known here. */}}
  {{- if not (or .Values.controller.dedicatedFleetNamespaces .Values.provisioning.enabled) }}
  resourceNames:
    - {{ .Release.Name }}-ledger
    - {{ .Release.Name }}-brake
    {{- /* The further pages of the history. */}}
    {{- range untilStep 1 256 1 }}
    - {{ $.Release.Name }}-brake-{{ . }}
    {{- end }}
  {{- end }}
  verbs: [update]
{{- if .Values.tls.generate }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ .Release.Name }}-controller-tls, {{ .Release.Name }}-gateway-tls]
  verbs: [get, update]
# To restart the gateways after a renewal.
- apiGroups: [apps]
  resources: [deployments]
  resourceNames: [{{ .Release.Name }}-gateway]
  verbs: [get, update]
{{- end }}
{{- end }}

{{- /* Each grant is a set of rules and a namespace. With no namespace it holds across the cluster. */}}
{{- $own := .Release.Namespace }}
{{- $grants := list (list "cluster" "") (list "state" $own) }}
{{- range prepend .Values.controller.dedicatedFleetNamespaces $own | uniq }}
  {{- $grants = append $grants (list "fleet" .) }}
{{- end }}
{{- if .Values.watchNamespaces }}
  {{- range prepend .Values.watchNamespaces $own | uniq }}
    {{- $grants = append $grants (list "watched" .) }}
  {{- end }}
  {{- /* Events about objects that are in no namespace go there. */}}
  {{- $grants = append $grants (list "events" "default") }}
{{- else }}
  {{- $grants = append $grants (list "watched" "") }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "lockstep.metadata" (list . "controller" "controller") | nindent 2 }}
{{- range $grants }}
{{- $kind := empty (last .) | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" (printf "%s:%s" (include "lockstep.clusterName" $) (first .)) }}
{{- with last . }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- include (print "lockstep.rules." (first .)) $ | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $metadata.name }}
subjects:
  - kind: ServiceAccount
    name: {{ $.Release.Name }}-controller
    namespace: {{ quote $own }}
{{- end }}
