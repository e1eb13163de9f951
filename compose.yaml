# Threadkeep with PostgreSQL. See docs/deployment.md.
name: threadkeep

services:
  threadkeep:
    build: .
    restart: unless-stopped
    # Provider API keys and other settings. Values under `environment` take precedence.
    env_file:
      - path: .env
        required: false
    environment:
      HOST: 0.0.0.0
      PORT: 4000
      DATA_DIR: /data
      DATABASE_URL: postgresql://threadkeep:${POSTGRES_PASSWORD}@postgres/threadkeep
      APP_SECRET: ${APP_SECRET:?put the output of `openssl rand -hex 32` in .env}
    ports:
      - 127.0.0.1:4000:4000
    # Exceeds SHUTDOWN_GRACE_SECONDS, leaving time to store replies that are still running at that timeout.
    stop_grace_period: 20s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: threadkeep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put the output of `openssl rand -hex 32` in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Uses TCP, because the server does not listen on TCP until its first-run initialisation is complete.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=threadkeep]
      interval: 2s
      retries: 30

volumes:
  postgres:
