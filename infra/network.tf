module "vcn" {
  source = "./modules/vcn"
  count  = var.subnet_id == null ? 1 : 0

  compartment_id = var.compartment_id
}

data "oci_core_subnet" "existing" {
  count = var.subnet_id == null ? 0 : 1

  subnet_id = var.subnet_id
}

locals {
  subnet = var.subnet_id == null ? module.vcn[0].subnet : {
    id        = var.subnet_id
    vcn_id    = data.oci_core_subnet.existing[0].vcn_id
    is_public = !data.oci_core_subnet.existing[0].prohibit_public_ip_on_vnic
  }
}

# A group of its own opens SSH to this VM without touching the rules of a shared subnet.
resource "oci_core_network_security_group" "vm" {
  compartment_id = var.compartment_id
  vcn_id         = local.subnet.vcn_id
  display_name   = "headway-vm"
}

resource "oci_core_network_security_group_security_rule" "ssh" {
  network_security_group_id = oci_core_network_security_group.vm.id
  description               = "SSH from the operator"
  direction                 = "INGRESS"
  protocol                  = "6" # TCP
  source_type               = "CIDR_BLOCK"
  source                    = strcontains(var.ssh_source, "/") ? cidrsubnet(var.ssh_source, 0, 0) : "${var.ssh_source}/32"

  tcp_options {
    destination_port_range {
      min = 22
      max = 22
    }
  }
}

resource "oci_core_network_security_group_security_rule" "outbound" {
  network_security_group_id = oci_core_network_security_group.vm.id
  description               = "TfL, Streaming and package repositories"
  direction                 = "EGRESS"
  protocol                  = "all"
  destination_type          = "CIDR_BLOCK"
  destination               = "0.0.0.0/0"
}
