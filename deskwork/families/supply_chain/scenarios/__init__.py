"""The facts of a task, and the ten fixed ones."""
