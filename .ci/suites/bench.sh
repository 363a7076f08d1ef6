# shellcheck shell=bash
# Every row of the benchmark at a tiny size, only to keep it working. No time is asserted.
need_debian kcat time
need_conda bench-python python=3.11 python-confluent-kafka
npx --no-install tsx bench/src/main.ts --tiny
