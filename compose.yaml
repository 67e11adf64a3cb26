# A fleet on one host. Put REPERTORY_SECRET_KEY and POSTGRES_PASSWORD in .env; see docs/deployment.md.
name: repertory

x-environment: &environment
  DATABASE_URL: postgres://repertory:${POSTGRES_PASSWORD:?set it in .env}@postgres/repertory
  REDIS_URL: redis://redis:6379/0
  REPERTORY_SECRET_KEY: ${REPERTORY_SECRET_KEY:?set it in .env}
  REPERTORY_LOG_FORMAT: json

x-repertory: &repertory
  build: .
  env_file: .env
  environment: *environment
  volumes: [data:/data]
  extra_hosts: ["host.docker.internal:host-gateway"]  # for a model server on the host; Linux lacks the name
  restart: unless-stopped
  stop_grace_period: 35s
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *repertory
    command: [serve, --host, 0.0.0.0, --no-worker, --no-browser]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *repertory
    command: [worker]
    deploy: {replicas: 2}

  postgres:
    image: pgvector/pgvector:pg15-trixie  # postgres:15 with the extension, so an existing volume opens as it is
    environment:
      POSTGRES_USER: repertory
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, repertory]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    restart: unless-stopped

volumes:
  data:
  postgres:
