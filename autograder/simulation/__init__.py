"""Simulated students, and the demo that they take part in."""
