"""The answer types. Each file holds one, and `base.py` says what every type must be able to do."""
