output "subnet" {
  description = "A public subnet whose own rules let nothing in or out."
  value = {
    id        = oci_core_subnet.this.id
    vcn_id    = oci_core_vcn.this.id
    is_public = true
  }
}
