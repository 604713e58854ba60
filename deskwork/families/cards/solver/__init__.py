"""Pricing a portfolio, and finding the best one."""
