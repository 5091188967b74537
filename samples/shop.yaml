# The shop team: a route that splits its traffic between two versions, by weight.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: storefront
  namespace: shop
spec:
  parentRefs:
    - name: kong
      namespace: kong
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /shop
      backendRefs:
        - name: storefront-v1
          port: 80
          weight: 100
        - name: storefront-v2
          port: 80
          weight: 0
---
apiVersion: v1
kind: Service
metadata:
  name: storefront-v1
  namespace: shop
spec:
  selector:
    app: storefront-v1
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: storefront-v2
  namespace: shop
spec:
  selector:
    app: storefront-v2
  ports:
    - name: http
      port: 80
      targetPort: 8080
