# shellcheck shell=bash
# `headway deploy` over real SSH, to real systemd in a container.
# shellcheck source=.ci/debian-root.sh
source .ci/debian-root.sh
need_debian systemd-container openssh-client
debian_root

# Two containers at once would share a control group, and stop each other's services.
exec {lock}>"$PEERS_DIR/systemd.lock"
flock "$lock"
isolated_peer_tests cli/test/deploy/systemd.peer.ts
