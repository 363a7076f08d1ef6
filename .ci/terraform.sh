# shellcheck shell=bash
# Lets Terraform and OpenTofu run Oracle's provider with no registry and no OCI account.

# offline_terraform: installs them, and exports a provider mirror and a made-up identity that last until
# the calling shell exits. $TERRAFORM_SANDBOX is a scratch folder with the same life.
offline_terraform() {
  need_terraform
  TERRAFORM_SANDBOX=$(mktemp -d)
  trap 'rm -rf "$TERRAFORM_SANDBOX"' EXIT

  # conda-forge files the provider under its old name, and Terraform does not follow links in a mirror.
  local mirror=$PEERS_DIR/terraform/mirror registry
  for registry in registry.terraform.io registry.opentofu.org; do
    mkdir -p "$mirror/$registry/oracle"
    cp -rlfL "$PEERS_DIR/terraform/plugins/registry.terraform.io/hashicorp/oci" "$mirror/$registry/oracle/"
  done
  printf 'provider_installation {\n  filesystem_mirror {\n    path = "%s"\n  }\n}\n' "$mirror" \
    >"$TERRAFORM_SANDBOX/terraformrc"
  openssl genrsa -out "$TERRAFORM_SANDBOX/key.pem" 2048 2>/dev/null

  export TERRAFORM_SANDBOX TF_CLI_CONFIG_FILE=$TERRAFORM_SANDBOX/terraformrc
  export CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1 TF_INPUT=0
  export TF_VAR_auth=ApiKey TF_VAR_region=uk-london-1 TF_VAR_private_key_path=$TERRAFORM_SANDBOX/key.pem
  export TF_VAR_tenancy_ocid=ocid1.tenancy.oc1..test TF_VAR_user_ocid=ocid1.user.oc1..test
  export TF_VAR_fingerprint=00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00
  # Only Streaming's client is redirected: mock or leave out every other kind of resource.
  # A test puts its emulator's endpoint in place of this closed port.
  export CLIENT_HOST_OVERRIDES=oci_streaming.StreamAdminClient=$OCI_STREAMING_ENDPOINT
}
