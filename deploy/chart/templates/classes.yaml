{{- if .Values.createClasses }}
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: {{ quote .Values.ingressClass }}
spec:
  controller: ingress-controllers.konghq.com/kong
{{- if .Capabilities.APIVersions.Has "gateway.networking.k8s.io/v1/GatewayClass" }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: {{ quote .Values.gatewayClass }}
  annotations:
    konghq.com/gatewayclass-unmanaged: "true"
spec:
  controllerName: {{ quote .Values.controllerName }}
{{- end }}
{{- end }}
