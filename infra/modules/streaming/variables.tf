variable "compartment_id" {
  description = "OCID of the compartment that holds the pool."
  type        = string
}

variable "tenancy_name" {
  description = "The tenancy's name (not its OCID), for the Kafka username."
  type        = string
}

variable "identity_domain" {
  description = "The identity domain of the Kafka user, or \"\" to leave it out of the username."
  type        = string
  default     = "Default"
}

variable "user_name" {
  description = "The user whose auth token logs in to Kafka."
  type        = string
}

variable "pool_name" {
  description = "Name of the stream pool."
  type        = string
  default     = "tfl-stream-pool"
}

variable "stream_name" {
  description = "Name of the stream, which is also the Kafka topic."
  type        = string
  default     = "tfl-arrivals"
}

variable "partitions" {
  description = "Each partition takes 1 MB/s. Changing this replaces the stream."
  type        = number
  default     = 1
}

variable "retention_hours" {
  description = "How long messages are kept. Changing this replaces the stream."
  type        = number
  default     = 24

  validation {
    condition     = var.retention_hours >= 24 && var.retention_hours <= 168
    error_message = "OCI keeps messages for 24 to 168 hours."
  }
}
