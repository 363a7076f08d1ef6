# shellcheck shell=bash
# The producer's slow tests: surprises between runs, the largest board at OCI's rate, outages, planted secrets.
peer_tests producer/test
HISTORIES=50 npx --no-install vitest run producer/test/histories.test.ts
