"""Other systems: nbgrader, the files of an LMS, and Gradescope."""
