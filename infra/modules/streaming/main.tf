terraform {
  required_version = ">= 1.7"

  required_providers {
    oci = {
      source  = "oracle/oci"
      version = "~> 8.3"
    }
  }
}

resource "oci_streaming_stream_pool" "this" {
  compartment_id = var.compartment_id
  name           = var.pool_name

  kafka_settings {
    # A mistyped topic should be an error, not a second stream.
    auto_create_topics_enable = false
  }
}

resource "oci_streaming_stream" "this" {
  stream_pool_id     = oci_streaming_stream_pool.this.id
  name               = var.stream_name
  partitions         = var.partitions
  retention_in_hours = var.retention_hours
}
