"""Deskwork's tasks in the shapes that trainers expect: `gym`, `mint` and `trl`."""
