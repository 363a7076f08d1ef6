variable "compartment_id" {
  description = "OCID of the compartment that holds the VCN."
  type        = string
}
