"""Reading a submitted notebook, repairing it, and turning it into a program. Nothing here runs it."""
