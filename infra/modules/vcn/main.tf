terraform {
  required_version = ">= 1.7"

  required_providers {
    oci = {
      source  = "oracle/oci"
      version = "~> 8.3"
    }
  }
}

resource "oci_core_vcn" "this" {
  compartment_id = var.compartment_id
  display_name   = "headway"
  cidr_blocks    = ["10.0.0.0/24"]
}

resource "oci_core_internet_gateway" "this" {
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.this.id
  display_name   = "headway"
}

resource "oci_core_route_table" "internet" {
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.this.id
  display_name   = "headway-internet"

  route_rules {
    destination       = "0.0.0.0/0"
    network_entity_id = oci_core_internet_gateway.this.id
  }
}

# A subnet that names no list gets the VCN's default one, which opens SSH to everyone.
resource "oci_core_security_list" "closed" {
  compartment_id = var.compartment_id
  vcn_id         = oci_core_vcn.this.id
  display_name   = "headway-closed"
}

resource "oci_core_subnet" "this" {
  compartment_id    = var.compartment_id
  vcn_id            = oci_core_vcn.this.id
  display_name      = "headway"
  cidr_block        = "10.0.0.0/28"
  route_table_id    = oci_core_route_table.internet.id
  security_list_ids = [oci_core_security_list.closed.id]
}
