# shellcheck shell=bash
# kcat reads what the producer wrote, and `npm start` works in a fresh clone of the last commit.
need_debian kcat
peer_tests cli/test/kcat.peer.ts

clone=$(mktemp -d)
trap 'rm -rf "$clone"' EXIT
git clone --quiet . "$clone"
# The clone installs everything else itself, but is spared the two minutes that this takes to compile.
cp -a --parents "$KAFKA_CLIENT" "$clone"
(cd "$clone" && npm start -- --polls 5)
