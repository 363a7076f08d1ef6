# shellcheck shell=bash
# `headway verify` on streams that it is given, where its scenarios take turns and so take minutes.
peer_tests cli/test/consumer/verify.peer.ts
# Exits that are timed to meet a TLS handshake. EXITS=500 makes a soak of it.
peer_tests cli/test/consumer/exit.peer.ts
