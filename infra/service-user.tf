# The auth token is left to the console: one made here would be stored in Terraform's state.

locals {
  service_users = var.service_user_email == null ? 0 : 1
  policy_scope  = var.compartment_id == var.tenancy_id ? "tenancy" : "compartment id ${var.compartment_id}"

  # A look-up by topic name, or a call about a group, may carry no stream id for a condition to match. So, as
  # in the published Kafka policies, reading has no condition. A write is always to one stream.
  grants = [
    "read stream-pools in ${local.policy_scope} where target.streampool.id = '${module.streaming.pool_id}'",
    "read streams in ${local.policy_scope}",
    # The producer reads the stream's end offsets, to tell whether its saved state still holds.
    "use stream-pull in ${local.policy_scope}",
    "use stream-push in ${local.policy_scope} where target.stream.id = '${module.streaming.stream_id}'",
  ]
}

resource "oci_identity_user" "producer" {
  count    = local.service_users
  provider = oci.home

  compartment_id = var.tenancy_id
  name           = var.user_name
  email          = var.service_user_email
  description    = "Publishes TfL arrivals to OCI Streaming"

  lifecycle {
    precondition {
      condition     = lower(coalesce(var.identity_domain, "Default")) == "default"
      error_message = "The service user is made in the Default identity domain. Leave identity_domain out, or name an existing user."
    }
  }
}

resource "oci_identity_user_capabilities_management" "producer" {
  count    = local.service_users
  provider = oci.home

  user_id                      = oci_identity_user.producer[0].id
  can_use_auth_tokens          = true
  can_use_api_keys             = false
  can_use_console_password     = false
  can_use_customer_secret_keys = false
  can_use_smtp_credentials     = false
}

resource "oci_identity_group" "producers" {
  count    = local.service_users
  provider = oci.home

  compartment_id = var.tenancy_id
  name           = "${var.user_name}-group"
  description    = "May use the TfL arrivals stream"
}

resource "oci_identity_user_group_membership" "producer" {
  count    = local.service_users
  provider = oci.home

  user_id  = oci_identity_user.producer[0].id
  group_id = oci_identity_group.producers[0].id
}

resource "oci_identity_policy" "producers" {
  count    = local.service_users
  provider = oci.home

  compartment_id = var.compartment_id
  name           = "${var.user_name}-policy"
  description    = "Lets the producer write to the TfL arrivals stream, and read the compartment's streams"
  statements     = [for grant in local.grants : "Allow group id ${oci_identity_group.producers[0].id} to ${grant}"]
}
