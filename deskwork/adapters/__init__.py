"""Deskwork's tasks in the shapes that trainers expect. There is a module for each trainer."""
