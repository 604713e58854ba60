"""The checks behind `validate.py`."""
