terraform {
  required_version = ">= 1.7"

  required_providers {
    oci = {
      source  = "oracle/oci"
      version = "~> 8.3"
    }
  }
}

provider "oci" {
  region              = var.region
  config_file_profile = var.oci_profile
}

# Users, groups and policies can be changed only in the tenancy's home region.
provider "oci" {
  alias               = "home"
  region              = one([for region in data.oci_identity_region_subscriptions.all.region_subscriptions : region.region_name if region.is_home_region])
  config_file_profile = var.oci_profile
}

data "oci_identity_region_subscriptions" "all" {
  tenancy_id = var.tenancy_id
}
