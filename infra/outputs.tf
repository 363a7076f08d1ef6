output "address" {
  description = "The VM's address: public, unless its subnet is private."
  value       = local.subnet.is_public ? oci_core_instance.vm.public_ip : oci_core_instance.vm.private_ip
}

output "bootstrap_servers" {
  description = "Where Kafka clients connect."
  value       = module.streaming.bootstrap_servers
}

output "kafka_username" {
  description = "tenancy/[domain/]user/POOL_OCID"
  value       = module.streaming.kafka_username
}

output "env" {
  description = "The lines of a .env, but for KAFKA_PASSWORD and TFL_APP_KEY."
  value       = module.streaming.env
}
