# shellcheck shell=bash
# The producer's slow tests: the largest board at OCI's rate, outages, planted secrets.
peer_tests producer/test
