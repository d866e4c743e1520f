"""Building an assignment, finding what each student was given, and grading a class into the gradebook."""
