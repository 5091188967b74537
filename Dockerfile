FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci
COPY . .
RUN npm run build

# The bundle holds its dependencies, so the image needs no node_modules.
FROM node:24-slim
ENV NODE_ENV=production
WORKDIR /app
COPY package.json ./
COPY samples samples
COPY --from=build /app/dist dist
# A number, so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
EXPOSE 10254 10255
ENTRYPOINT ["node", "dist/lockstep.js"]
