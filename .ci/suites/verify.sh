# shellcheck shell=bash
# `headway verify` on streams that it is given, where its scenarios take turns and so take minutes.
peer_tests cli/test/consumer/verify.peer.ts
# Tests that mostly wait. EXITS=500 makes a soak of the exits that are timed to meet a TLS handshake.
peer_tests cli/test/consumer/{exit,outage,added-partitions}.peer.ts
