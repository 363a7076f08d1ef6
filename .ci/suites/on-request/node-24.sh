# shellcheck shell=bash
# `npm test` on the Node that the VM and the image run, in a clone with a Kafka client compiled for it.
need_conda node24 nodejs=24
# conda-forge's Node comes with its headers, but keeps libuv's outside them.
export npm_config_nodedir=$PEERS_DIR/node24 CPLUS_INCLUDE_PATH=$PEERS_DIR/node24/include

clone=$(mktemp -d)
trap 'rm -rf "$clone"' EXIT
git clone --quiet . "$clone"
cd "$clone" || exit
restore_kafka_client
npm run setup
keep_kafka_client
npm test
