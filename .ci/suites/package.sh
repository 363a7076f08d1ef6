# shellcheck shell=bash
# Installs the package outside the checkout, from its tarball and from a git URL.
KAFKA_CLIENT_BUILD=$(kafka_client_cache) peer_tests cli/test/package
