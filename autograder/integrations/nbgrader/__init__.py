"""The classes that nbgrader calls in our courses. Each hands any other assignment back to stock nbgrader."""
