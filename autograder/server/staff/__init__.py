"""The staff's view of the class, and what they do from it."""
