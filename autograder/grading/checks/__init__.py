"""Running a problem's hidden checks on a student's functions, and explaining what fails."""
