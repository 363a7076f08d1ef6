# shellcheck shell=bash
# Oracle's Terraform provider against the emulator.
# shellcheck source=.ci/terraform.sh
source .ci/terraform.sh
offline_terraform
peer_tests emulator/test/rest/terraform
