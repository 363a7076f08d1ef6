# shellcheck shell=bash
# `npm test` on the Node that the VM and the image run, in a clone with a Kafka client compiled for it.
need_conda node24 nodejs=24
# The headers come with conda-forge's Node, so node-gyp need not download them.
export npm_config_nodedir=$PEERS_DIR/node24

clone=$(mktemp -d)
trap 'rm -rf "$clone"' EXIT
git clone --quiet . "$clone"
cd "$clone" || exit
restore_kafka_client
npm test
keep_kafka_client
