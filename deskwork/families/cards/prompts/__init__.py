"""What is shown at the levels other than 3."""
