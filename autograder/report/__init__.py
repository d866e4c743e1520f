"""The class report. It reads the gradebook and never changes it."""
