# The payments team: a route that needs an API key, and a consumer who has one.
apiVersion: v1
kind: Namespace
metadata:
  name: payments
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: charges
  namespace: payments
  annotations:
    konghq.com/plugins: require-key
spec:
  parentRefs:
    - name: kong
      namespace: kong
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /payments
      backendRefs:
        - name: charges
          port: 80
---
apiVersion: configuration.konghq.com/v1
kind: KongPlugin
metadata:
  name: require-key
  namespace: payments
plugin: key-auth
config:
  key_names: [apikey]
---
apiVersion: configuration.konghq.com/v1
kind: KongConsumer
metadata:
  name: till
  namespace: payments
  annotations:
    kubernetes.io/ingress.class: kong
username: till
credentials: [till-key]
---
apiVersion: v1
kind: Secret
metadata:
  name: till-key
  namespace: payments
  labels:
    konghq.com/credential: key-auth
stringData:
  key: sample-key
---
apiVersion: v1
kind: Service
metadata:
  name: charges
  namespace: payments
spec:
  selector:
    app: charges
  ports:
    - name: http
      port: 80
      targetPort: 8080
