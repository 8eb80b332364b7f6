# Two replicas on one PostgreSQL, behind a proxy at http://localhost:8080:
#   printf 'EVOCP_TOKEN=%s\nPOSTGRES_PASSWORD=%s\n' "$(openssl rand -hex 24)" "$(openssl rand -hex 24)" > .env
#   docker compose up --build
services:
  proxy:
    image: caddy:2.11-alpine
    ports:
      - "8080:8080"
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      # Without it, each new container requests new certificates.
      - certificates:/data
    depends_on:
      evocp:
        condition: service_healthy
    restart: unless-stopped

  evocp:
    build: .
    deploy:
      replicas: 2
    environment:
      EVOCP_TOKEN: ${EVOCP_TOKEN:?set it in .env, as the top of compose.yaml shows}
      EVOCP_DATABASE_URL: postgres://evocp:${POSTGRES_PASSWORD:?set it in .env}@database/evocp
      EVOCP_LOG__FORMAT: json
      # The replicas publish no port, so their only client is the proxy.
      EVOCP_TRUSTED_PROXIES: '["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"]'
    read_only: true
    cap_drop: [ALL]
    # Longer than server.shutdown_seconds.
    stop_grace_period: 30s
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

  database:
    image: postgres:18-alpine
    environment:
      POSTGRES_USER: evocp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the server that initializes a new database listens only on its Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=evocp]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  certificates:
  database:
