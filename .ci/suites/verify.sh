# shellcheck shell=bash
# `headway verify` on streams that it is given, where its scenarios take turns and so take minutes.
peer_tests cli/test/consumer/verify.peer.ts
