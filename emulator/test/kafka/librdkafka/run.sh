#!/usr/bin/env bash
# Runs librdkafka's integration tests against the emulator. With numbers (`0030 0031`), runs only those.
set -euo pipefail
cd "$(dirname "$0")/../../../.."
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

need_debian rapidjson-dev iproute2
version=$(node -p "require('./$KAFKA_CLIENT/package.json').version")
export LIBRDKAFKA_DIR=$PEERS_DIR/librdkafka-suite-$version
if [ ! -x "$LIBRDKAFKA_DIR/tests/test-runner" ]; then
  echo "Building the tests in $LIBRDKAFKA_DIR (a few minutes, once)"
  rm -rf "$LIBRDKAFKA_DIR"
  cp -a "$KAFKA_CLIENT/deps/librdkafka" "$LIBRDKAFKA_DIR"
  (
    cd "$LIBRDKAFKA_DIR"
    # The library is there already if the client was compiled on this machine.
    [ -f src/librdkafka.a ] || { ./configure --no-download && make libs; }
    make -C tests build CPPFLAGS="-O0 -fPIC -w -DWITH_RAPIDJSON=1 -I$PWD/src"
  ) >"$LIBRDKAFKA_DIR/build.log" 2>&1 || { tail -n 30 "$LIBRDKAFKA_DIR/build.log"; exit 1; }
fi

# Some tests dial fixed ports, so they get a network of their own that holds only the emulator.
exec unshare --map-root-user --net \
  sh -c 'ip link set lo up && exec npx --no-install tsx emulator/test/kafka/librdkafka/suite.ts "$@"' sh "$@"
