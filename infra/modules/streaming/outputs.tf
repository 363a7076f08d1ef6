locals {
  bootstrap_servers = oci_streaming_stream_pool.this.kafka_settings[0].bootstrap_servers
  kafka_username    = join("/", compact([var.tenancy_name, var.identity_domain, var.user_name, oci_streaming_stream_pool.this.id]))
}

output "pool_id" {
  description = "OCID of the stream pool."
  value       = oci_streaming_stream_pool.this.id
}

output "stream_id" {
  description = "OCID of the stream."
  value       = oci_streaming_stream.this.id
}

output "bootstrap_servers" {
  description = "Where Kafka clients connect."
  value       = local.bootstrap_servers
}

output "kafka_username" {
  description = "tenancy/[domain/]user/POOL_OCID"
  value       = local.kafka_username
}

output "env" {
  description = "The lines of a .env, but for the secrets."
  value       = <<-ENV
    KAFKA_BOOTSTRAP_SERVERS=${local.bootstrap_servers}
    KAFKA_USERNAME=${local.kafka_username}
    KAFKA_TOPIC=${oci_streaming_stream.this.name}
    OCI_STREAMING_ENDPOINT=${oci_streaming_stream.this.messages_endpoint}
    OCI_STREAM_ID=${oci_streaming_stream.this.id}
  ENV
}
