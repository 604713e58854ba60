"""Training in stages, each of which must pass a gate on the validation split."""
