"""The rule language: controlled English, compiled to conditions over incidents' fields."""
