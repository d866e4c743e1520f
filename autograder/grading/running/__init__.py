"""Running a notebook's program in the sandbox, from the trusted side."""
