# shellcheck shell=bash
# Kafka's Java client, and Trino. Trino's package brings both, and a JDK.
need_conda trino trino-server=434
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
jars=("$PEERS_DIR"/trino/opt/trino-server/plugin/kafka/{kafka-clients,slf4j-api,protobuf-java-3,gson}*.jar)
JAVA_CLIENT_CLASSPATH=$classes$(printf ':%s' "${jars[@]}")
export JAVA_CLIENT_CLASSPATH
javac -cp "$JAVA_CLIENT_CLASSPATH" -d "$classes" docs/clients/Example.java emulator/test/kafka/java/*.java
peer_tests emulator/test/kafka/{java,trino}.peer.ts
