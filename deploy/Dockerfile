# From the project's folder: docker build -f deploy/Dockerfile -t ninefold .

# The full image has the compiler that SQLite's driver may need.
FROM node:22-bookworm AS build
WORKDIR /opt/ninefold
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /opt/ninefold
COPY --from=build /opt/ninefold/package.json ./
COPY --from=build /opt/ninefold/node_modules node_modules
COPY --from=build /opt/ninefold/dist dist
COPY --from=build /opt/ninefold/examples examples
RUN install -d -o node -g node /data
USER node
ENV NINEFOLD_DB=/data/app.db
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:3000/api/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
# No shell stands between, so that SIGTERM reaches the server.
ENTRYPOINT ["node", "dist/cli/main.js"]
CMD ["run", "/app/app.md", "--host", "0.0.0.0"]
