# PostgreSQL, a server and two workers on one machine. See docs/operations.md.

x-goldboard: &goldboard
  build: .
  environment:
    DATABASE_URL: postgres://goldboard@postgres/goldboard
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    GOLDBOARD_PUBLIC_URL: ${GOLDBOARD_PUBLIC_URL:-http://localhost:8080}
    # Passed on where they are set.
    GOLDBOARD_TRUSTED_PROXIES:
    GOLDBOARD_SMTP_URL:
    GOLDBOARD_MAIL_FROM:
  volumes:
    - files:/data
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 90s

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: goldboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, goldboard]
      interval: 5s
      retries: 12
    restart: unless-stopped

  server:
    <<: *goldboard
    command: [serve, --workers, "0"]
    ports:
      - 127.0.0.1:8080:8080

  worker:
    <<: *goldboard
    command: [worker]
    healthcheck:
      disable: true
    deploy:
      replicas: 2

volumes:
  database:
  files:
