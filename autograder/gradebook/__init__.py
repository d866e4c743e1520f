"""What is stored about each student: results, marks, attempts and deadlines, and the status that follows."""
