"""A data pack from users' cards and tasks."""
