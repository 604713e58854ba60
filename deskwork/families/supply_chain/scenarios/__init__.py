"""The facts of a task: the ten fixed ones, and each level's generator."""
