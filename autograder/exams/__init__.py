"""Exams: issuing copies, writing them in each format, and marking paper."""
