"""The course's ordinary nbgrader assignments: what nbgrader has stored for them, and what follows from it."""
