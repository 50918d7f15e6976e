services:
  hub:
    build: .
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy
    ports:
      - "127.0.0.1:7077:7077"
    environment:
      LOOPBACK_DB: postgres://hub@database/loopback
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set a password for the database}
      LOOPBACK_TOKEN: ${LOOPBACK_TOKEN:?Set the first admin's token}
      LOOPBACK_PUBLIC_URL: ${LOOPBACK_PUBLIC_URL:-}
      LOOPBACK_TRUST_PROXY: ${LOOPBACK_TRUST_PROXY:-}
    # To poll sources, mount a folder that holds config.json and its .env:
    # volumes:
    #   - ./config:/home/node/.loopback:ro

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hub
      POSTGRES_DB: loopback
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set a password for the database}
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=hub", "--dbname=loopback"]
      interval: 5s
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  database:
