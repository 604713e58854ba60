"""The cards' terms and the customer, as data."""
