# For trying and testing on one machine: security is off, so the port is bound to loopback.
services:
  elasticsearch:
    image: elasticsearch:8.19.0
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:9200:9200
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 60
