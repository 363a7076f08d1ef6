terraform {
  required_providers {
    oci = { source = "oracle/oci" }
  }
}

variable "compartment_id" { default = "ocid1.compartment.oc1..test" }
variable "stage" { default = "first" }
variable "auto_create_topics" { default = false }

resource "oci_streaming_stream_pool" "pool" {
  compartment_id = var.compartment_id
  name           = "pool-${var.stage}"
  freeform_tags  = { stage = var.stage }
  defined_tags   = { "ops.stage" = var.stage }

  kafka_settings {
    auto_create_topics_enable = var.auto_create_topics
    log_retention_hours       = 48
    num_partitions            = 2
  }
}

resource "oci_streaming_stream" "stream" {
  stream_pool_id     = oci_streaming_stream_pool.pool.id
  name               = "arrivals"
  partitions         = 3
  retention_in_hours = 72
  freeform_tags      = { stage = var.stage }
}

resource "oci_streaming_stream" "in_default_pool" {
  compartment_id = var.compartment_id
  name           = "departures"
  partitions     = 1
}

resource "oci_streaming_connect_harness" "harness" {
  compartment_id = var.compartment_id
  name           = "harness"
  freeform_tags  = { stage = var.stage }
}

data "oci_streaming_streams" "in_pool" {
  stream_pool_id = oci_streaming_stream.stream.stream_pool_id
  state          = "ACTIVE"
}

output "listed" { value = data.oci_streaming_streams.in_pool.streams[*].name }
