{{- define "lockstep.webhook" }}
admissionReviewVersions: [v1]
sideEffects: None
# Fallback copes with whatever gets in, so a controller that is down must block nobody.
failurePolicy: Ignore
timeoutSeconds: 5
clientConfig:
  service: { namespace: {{ quote .Release.Namespace }}, name: {{ .Release.Name }}-webhook }
  {{- with and (not .Values.tls.generate) .Values.webhook.caBundle }}
  caBundle: {{ b64enc . }}
  {{- end }}
{{- with .Values.watchNamespaces }}
namespaceSelector:
  matchExpressions:
    - { key: kubernetes.io/metadata.name, operator: In, values: {{ prepend . $.Release.Namespace | uniq | toJson }} }
{{- end }}
{{- end }}

{{- if .Values.webhook.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "lockstep.metadata" (list . "controller" "webhook") | nindent 2 }}
spec:
  selector:
    {{- include "lockstep.selector" (list . "controller") | nindent 4 }}
  ports:
    - { name: webhook, port: 443, targetPort: 8080 }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: lockstep.{{ .Release.Namespace }}.{{ .Release.Name }}
  annotations:
    {{- toYaml .Values.webhook.annotations | nindent 4 }}
webhooks:
  - name: objects.lockstep.internal
    {{- include "lockstep.webhook" . | trim | nindent 4 }}
    rules:
      {{- range $group, $resources := dict
        "networking.k8s.io" (list "ingresses")
        "gateway.networking.k8s.io" (list "httproutes" "grpcroutes" "tcproutes" "tlsroutes" "udproutes")
        "configuration.konghq.com" (list "kongplugins" "kongclusterplugins" "kongconsumers") }}
      - apiGroups: [{{ $group }}]
        apiVersions: ["*"]
        resources: {{ toJson $resources }}
        operations: [CREATE, UPDATE]
      {{- end }}
  {{- /* Only Secrets that ask for it are sent. */}}
  {{- range list "credential" "validate" }}
  - name: {{ . }}.secrets.lockstep.internal
    {{- include "lockstep.webhook" $ | trim | nindent 4 }}
    objectSelector:
      matchExpressions:
        - { key: konghq.com/{{ . }}, operator: Exists }
    rules:
      - { apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE] }
  {{- end }}
{{- end }}
