# RabbitMQ, OpenSearch, two workers and Prometheus on one machine. See docs/pipelines.md.
# The broker's password is known and the store has none, so neither publishes a port.

x-chunkwright: &chunkwright
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  environment:
    CHUNKWRIGHT_BROKER: amqp://chunkwright:${BROKER_PASSWORD:-chunkwright}@rabbitmq
    CHUNKWRIGHT_STORE: http://opensearch:9200/${INDEX:-documents}
  volumes:
    - type: bind
      source: ${DOCUMENTS:-./fixtures}
      target: /documents
      read_only: true
      bind: {create_host_path: false}
    - models:/home/chunkwright/.cache
  depends_on:
    rabbitmq: {condition: service_healthy}
    opensearch: {condition: service_healthy}

services:
  rabbitmq:
    image: rabbitmq:4.2
    hostname: rabbitmq # it files its data under this name
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: chunkwright
      RABBITMQ_DEFAULT_PASS: ${BROKER_PASSWORD:-chunkwright}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    healthcheck:
      # Erlang's own tools, run as root before the server is up, would leave a cookie that it cannot read.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]
      interval: 5s
      retries: 30

  opensearch:
    image: opensearchproject/opensearch:3.7.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["opensearch:/usr/share/opensearch/data"]
    healthcheck: &store-is-up
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 60

  worker:
    <<: *chunkwright
    command: [worker, --mount, /documents, --jobs, "2", --metrics-host, 0.0.0.0, --metrics-port, "9464"]
    restart: unless-stopped
    deploy: {replicas: 2}

  # For single commands: docker compose run --rm cli ingest /documents
  cli:
    <<: *chunkwright
    profiles: [cli]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  # No part of the stack. For trying and testing: security is off, so the port is bound to loopback.
  elasticsearch:
    image: elasticsearch:8.19.0
    profiles: [elasticsearch]
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    healthcheck: *store-is-up

volumes:
  models:
  opensearch:
  prometheus:
  rabbitmq:
