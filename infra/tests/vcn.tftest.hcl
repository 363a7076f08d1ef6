mock_provider "oci" {}

run "a_new_subnet_opens_nothing" {
  module { source = "./modules/vcn" }
  variables { compartment_id = "COMPARTMENT" }

  assert {
    condition     = oci_core_subnet.this.security_list_ids == toset([oci_core_security_list.closed.id])
    error_message = "The subnet should not have the VCN's default security list."
  }
  assert {
    condition     = length(oci_core_security_list.closed.ingress_security_rules) == 0
    error_message = "The security list should let nothing in."
  }
}
