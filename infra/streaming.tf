data "oci_identity_tenancy" "this" {
  tenancy_id = var.tenancy_id
}

module "streaming" {
  source = "./modules/streaming"

  compartment_id  = var.compartment_id
  tenancy_name    = data.oci_identity_tenancy.this.name
  identity_domain = var.identity_domain
  user_name       = var.user_name
  partitions      = var.partitions
}
