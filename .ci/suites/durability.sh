# shellcheck shell=bash
# The real compressors, the real kernel, and a short soak of kill -9 under load.
need_debian zstd lz4 util-linux
peer_tests emulator/test/log emulator/test/durability
npx --no-install tsx emulator/test/durability/soak/main.ts --kills 10
