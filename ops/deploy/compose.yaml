# Two nodes behind Caddy, which gets the certificate. Put these in .env beside this file:
#   DOMAIN             a name that points at this machine
#   PLAIT_SECRET_KEY, POSTGRES_PASSWORD, MEILI_KEY    each from `openssl rand -hex 32`
# `docker compose logs node-1` then shows the link that makes the first account.
name: plait

x-node: &node
  build:
    context: ../..
    dockerfile: ops/deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  ulimits:
    nofile: 262144
  depends_on:
    postgres:
      condition: service_healthy
    meilisearch:
      condition: service_started
  environment:
    PLAIT_URL: https://${DOMAIN:?}
    PLAIT_SECRET_KEY: ${PLAIT_SECRET_KEY:?}
    PLAIT_DATABASE_URL: postgresql://plait:${POSTGRES_PASSWORD:?}@postgres/plait
    PLAIT_BLOB_URL: file:///blobs
    PLAIT_MEILI_URL: http://meilisearch:7700
    PLAIT_MEILI_KEY: ${MEILI_KEY:?}
    PLAIT_LOCAL_MODEL: "false"
    PLAIT_DRAIN_SECONDS: "5"
    # The nodes publish no port, so only Caddy can name a client's address to them.
    FORWARDED_ALLOW_IPS: "*"
  volumes:
    - blobs:/blobs

services:
  node-1: *node
  node-2: *node

  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN:?}
      NODES: node-1:8420 node-2:8420
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data

  postgres:
    image: postgres:18
    restart: unless-stopped
    # An error's detail quotes rows, which hold people's text.
    command: [postgres, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: plait
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, plait]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql

  meilisearch:
    image: getmeili/meilisearch:v1.5.1
    restart: unless-stopped
    environment:
      MEILI_ENV: production
      MEILI_MASTER_KEY: ${MEILI_KEY:?}
      MEILI_NO_ANALYTICS: "true"
    volumes:
      - meilisearch:/meili_data

volumes:
  blobs:
  caddy:
  meilisearch:
  postgres:
