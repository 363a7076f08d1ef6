# shellcheck shell=bash
# The Dockerfile and the compose file, without a Docker engine.
# shellcheck source=.ci/debian-root.sh
source .ci/debian-root.sh
need_debian buildah bubblewrap
need_conda compose docker-compose
debian_root

isolated_peer_tests cli/test/deploy/containers.peer.ts
