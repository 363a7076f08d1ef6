# shellcheck shell=bash
# Drives the console in Chromium, and runs the kcat commands that it offers.
need_debian chromium kcat
peer_tests emulator/test/console
