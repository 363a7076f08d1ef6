# shellcheck shell=bash
# The Kafka clients that npm does not have.
need_debian kcat golang-go golang-github-shopify-sarama-dev
# conda-forge's newest aiokafka is built for Python 3.10 alone.
need_conda aiokafka python=3.10 aiokafka=0.10
need_conda kafka-python python=3.13 python-confluent-kafka kafka-python
GO111MODULE=off GOPATH=/usr/share/gocode CGO_CFLAGS=-w go build -o "$PEERS_DIR/sarama-example" docs/clients/sarama.go
peer_tests emulator/test/kafka/examples.peer.ts
