"""LoRA training with TRL. Importing these modules loads torch."""
