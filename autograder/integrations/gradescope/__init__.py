"""Packing an assignment for Gradescope, and grading inside its container."""
