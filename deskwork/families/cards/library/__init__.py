"""The built-in cards and written tasks, or a data pack's."""
