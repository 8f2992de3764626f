# docs/deployment.md explains this file. Settings go in .env, which needs at least POSTGRES_PASSWORD.
name: treesight

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  env_file: .env
  environment:
    DATABASE_URL: ${DATABASE_URL:-postgres://treesight@postgres/treesight}
    # Apart from the address, so that it may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD of your own in .env}
    REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
    TREESIGHT_DATA: /data
    TREESIGHT_LOG_LEVEL: ${TREESIGHT_LOG_LEVEL:-INFO}
  volumes:
    - data:/data
  networks: [default, private]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  logging: &logging
    driver: local

x-worker: &worker
  <<: *app
  healthcheck:
    test: [CMD, treesight, check_worker]
    interval: 60s
    timeout: 30s
    start_period: 2m

services:
  web:
    <<: *app
    command: [treesight, serve, --no-workers, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${TREESIGHT_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open("http://127.0.0.1:8000/readyz")
      interval: 10s
      timeout: 5s
      # The first start compiles the kernels.
      start_period: 5m

  training:
    <<: *worker
    command: [treesight, worker, --queues, training]
    scale: ${TREESIGHT_TRAINING_WORKERS:-1}

  imports:
    <<: *worker
    command: [treesight, worker, --queues, imports]

  reports:
    <<: *worker
    command: [treesight, worker, --queues, reports]

  postgres:
    image: postgres:17
    # A web process or a worker holds up to about 20 connections.
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    environment:
      POSTGRES_USER: treesight
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    networks: [private]
    healthcheck:
      # Over TCP, since the image's own set-up answers on the socket before it is done.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, treesight]
      interval: 5s
      start_period: 1m
    logging: *logging

  redis:
    image: redis:7
    # It keeps nothing: jobs are rows in the database, and lost messages are sent again.
    command: [redis-server, --save, ""]
    restart: unless-stopped
    networks: [private]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    logging: *logging

networks:
  private:
    internal: true

volumes:
  data:
  database:
