{{- $service := .Values.gateway.service }}
apiVersion: v1
kind: Service
metadata:
  {{- include "lockstep.metadata" (list . "gateway" "proxy") | nindent 2 }}
  annotations:
    {{- toYaml $service.annotations | nindent 4 }}
spec:
  type: {{ $service.type }}
  {{- with $service.spec }}{{ toYaml . | nindent 2 }}{{ end }}
  selector:
    {{- include "lockstep.selector" (list . "gateway") | nindent 4 }}
  ports:
    - { name: proxy, port: 80, targetPort: 8000 }
    - { name: proxy-tls, port: 443, targetPort: 8443 }
    {{- range .Values.gateway.streams }}
    - name: {{ lower .protocol }}-{{ .port }}
      port: {{ .port }}
      targetPort: {{ .containerPort }}
      protocol: {{ eq .protocol "UDP" | ternary "UDP" "TCP" }}
    {{- end }}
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
        - port: 8000
        - port: 8443
        - port: 8100
        {{- range .Values.gateway.streams }}
        - port: {{ .containerPort }}
          protocol: {{ eq .protocol "UDP" | ternary "UDP" "TCP" }}
        {{- end }}
    - ports:
        - port: 8444
      from:
        - podSelector:
            matchLabels:
              {{- include "lockstep.selector" (list . "controller") | nindent 14 }}
{{- end }}
