#!/usr/bin/env bash
# Installs the runtime dependencies of the package in the current folder, for this machine's CPU and Node.
set -euo pipefail

# The one peer is DuckDB, which is large and serves only `report`.
npm pkg delete devDependencies peerDependencies peerDependenciesMeta workspaces scripts
install_packages() { npm install --ignore-scripts --no-audit --no-fund --loglevel=error; }

if [ "${1:-}" = --without-kafka-client ]; then
  # Not --omit=optional, which would also leave out the prebuilt parts of other packages.
  npm pkg delete optionalDependencies
  install_packages
  exit
fi
install_packages

# The only install script that runs. It takes Confluent's prebuilt client, and failing that compiles one.
# Dynamic linking needs no further download. With JOBS set, the client's make files race.
cd node_modules/@confluentinc/kafka-javascript
echo 'Fetching the Kafka client. If there is no prebuilt one in reach, compiling it takes some minutes.'
if ! output=$(env -u JOBS CKJS_LINKING=dynamic npm run install 2>&1); then
  # The downloader logs the proxy's address, with its login.
  tail -n 40 <<<"$output" | sed -E 's|://[^/ ]*@|://[secret]@|g' >&2
  echo 'The Kafka client could not be fetched or compiled. Compiling takes g++, make and python3.' >&2
  exit 1
fi
if ! node -e "process.exit(require('./').features.includes('ssl') ? 0 : 1)"; then
  echo 'The Kafka client does not load, or lacks TLS. Install the OpenSSL and zlib headers and try again.' >&2
  exit 1
fi
# Its sources and static libraries are most of the package's size.
rm -rf deps build/deps/*.a
