#!/usr/bin/env bash
# apt install kcat
set -euo pipefail

# From a pipe, so that the password is not in the process list.
settings() {
  cat <<END
bootstrap.servers=$KAFKA_BOOTSTRAP_SERVERS
security.protocol=SASL_SSL
sasl.mechanism=PLAIN
sasl.username=$KAFKA_USERNAME
sasl.password=$KAFKA_PASSWORD
${KAFKA_SSL_CA_LOCATION:+ssl.ca.location=$KAFKA_SSL_CA_LOCATION}
END
}

printf '%s\n' "$1" | kcat -F <(settings) -P -t "$KAFKA_TOPIC"

# -e stops at the end of the stream. kcat commits as it leaves the group.
kcat -F <(settings) -G example -X auto.offset.reset=earliest -e -q "$KAFKA_TOPIC"
