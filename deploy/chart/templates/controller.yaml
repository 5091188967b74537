{{- $values := .Values.controller }}
{{- $journal := $values.journal }}
{{- $stateful := eq $journal.storage "persistentVolume" }}
{{- /* The file being written may take the folder past its cap. */}}
{{- $journalRoom := printf "%dMi" (mul $journal.sizeMiB 2) }}

{{- $flags := dict
  "kong-admin-svc" (printf "%s/%s-admin" .Release.Namespace .Release.Name)
  "kong-admin-ca-cert-file" "/etc/lockstep/tls/ca.crt"
  "kong-admin-tls-client-cert-file" "/etc/lockstep/tls/tls.crt"
  "kong-admin-tls-client-key-file" "/etc/lockstep/tls/tls.key"
  "publish-service" (printf "%s/%s-proxy" .Release.Namespace .Release.Name)
  "election-id" .Release.Name
  "ingress-class" .Values.ingressClass
  "gateway-api-controller-name" .Values.controllerName
  "gateway-to-reconcile" .Values.onlyGateway
  "watch-namespace" (join "," .Values.watchNamespaces)
  "enable-controller-gwapi-listenerset" true
  "log-format" "json" }}
{{- if .Values.webhook.enabled }}
  {{- $_ := merge $flags (dict
    "admission-webhook-listen" ":8080"
    "admission-webhook-cert-file" "/etc/lockstep/tls/tls.crt"
    "admission-webhook-key-file" "/etc/lockstep/tls/tls.key") }}
{{- end }}
{{- if ne $journal.storage "memory" }}
  {{- $_ := merge $flags (dict "journal-dir" "/var/lib/lockstep/journal" "journal-disk-mib" $journal.sizeMiB) }}
{{- end }}
{{- range $name, $value := $values.flags }}
  {{- if has $name (list "election-id" "election-namespace" "watch-namespace") }}
    {{- fail (printf "controller.flags.%s cannot be set, as the rights that the chart grants rest on it" $name) }}
  {{- end }}
  {{- $_ := set $flags $name $value }}
{{- end }}

{{- $volumes := list (dict "name" "tls" "secret" (dict "secretName" (printf "%s-controller-tls" .Release.Name))) }}
{{- if eq $journal.storage "emptyDir" }}
  {{- $volumes = append $volumes (dict "name" "journal" "emptyDir" (dict "sizeLimit" $journalRoom)) }}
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
      {{- include "lockstep.podMetadata" (list . "controller") | nindent 6 }}
    spec:
      {{- $own := dict "serviceAccountName" (printf "%s-controller" .Release.Name) "volumes" $volumes }}
      {{- include "lockstep.podSpec" (list . "controller" $own) | nindent 6 }}
      containers:
        - name: lockstep
          image: "{{ required "set controller.image.repository to where you pushed the image" $values.image.repository }}:{{ $values.image.tag | default .Chart.AppVersion }}"
          args:
            {{- range $name, $value := $flags }}
            {{- with include "lockstep.text" $value }}
            - {{ printf "--%s=%s" $name . | quote }}
            {{- end }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: POD_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
          ports:
            - { name: probes, containerPort: 10254 }
            - { name: metrics, containerPort: 10255 }
            {{- if .Values.webhook.enabled }}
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
          resources:
            {{- toYaml $values.resources | nindent 12 }}
          securityContext:
            {{- include "lockstep.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - { name: tls, mountPath: /etc/lockstep/tls, readOnly: true }
            {{- if ne $journal.storage "memory" }}
            - { name: journal, mountPath: /var/lib/lockstep }
            {{- end }}
