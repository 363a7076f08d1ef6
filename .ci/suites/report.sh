# shellcheck shell=bash
# PySpark reads the archive, Chromium shows a newcomer's page, and the slower cases of accuracy and crashes run.
need_debian chromium
need_conda spark python=3.12 pyspark=4.1 openjdk=21
peer_tests cli/test/archive cli/test/report
SEED=2 KILLS=15 npx --no-install vitest run cli/test/archive
