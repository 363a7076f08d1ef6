locals {
  shape = "VM.Standard.A1.Flex"
}

data "oci_identity_availability_domain" "chosen" {
  compartment_id = var.tenancy_id
  ad_number      = var.availability_domain_number
}

data "oci_core_images" "oracle_linux" {
  compartment_id           = var.compartment_id
  operating_system         = "Oracle Linux"
  operating_system_version = "9"
  shape                    = local.shape
  state                    = "AVAILABLE"
  sort_by                  = "TIMECREATED"
  sort_order               = "DESC"
}

resource "oci_core_instance" "vm" {
  compartment_id      = var.compartment_id
  availability_domain = data.oci_identity_availability_domain.chosen.name
  display_name        = "headway"
  shape               = local.shape
  state               = var.vm_running ? "RUNNING" : "STOPPED"

  shape_config {
    ocpus         = 1
    memory_in_gbs = 6
  }

  source_details {
    source_type = "image"
    source_id   = data.oci_core_images.oracle_linux.images[0].id
  }

  create_vnic_details {
    subnet_id        = local.subnet.id
    assign_public_ip = local.subnet.is_public
    nsg_ids          = [oci_core_network_security_group.vm.id]
  }

  instance_options {
    are_legacy_imds_endpoints_disabled = true
  }

  # Every process on the VM can read its metadata, so secrets travel with `headway deploy` instead.
  metadata = {
    ssh_authorized_keys = trimspace(file(pathexpand(var.ssh_public_key_path)))
    user_data           = filebase64("${path.module}/cloud-init.yaml")
  }

  lifecycle {
    # Both matter only at first boot, and a change to either would cost the VM its disk.
    ignore_changes = [source_details[0].source_id, metadata["user_data"]]
  }

  # cloud-init needs the way out as soon as the VM boots.
  depends_on = [oci_core_network_security_group_security_rule.outbound]
}
