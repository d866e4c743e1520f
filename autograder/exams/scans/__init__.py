"""Marking paper exams from scans of their pages."""
