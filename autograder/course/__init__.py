"""A course's folder: its settings, secret, permissions and backup."""
