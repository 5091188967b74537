# The bundle is the same for every platform.
FROM --platform=$BUILDPLATFORM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

# The bundle holds its dependencies, so the image needs no node_modules.
FROM node:24-slim
ENV NODE_ENV=production
WORKDIR /app
COPY package.json ./
COPY samples samples
COPY kong-plugin/lockstep kong-plugin/lockstep
COPY --from=build /app/dist dist
# A number, so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
EXPOSE 10254 10255
ENTRYPOINT ["node", "/app/dist/lockstep.js"]
