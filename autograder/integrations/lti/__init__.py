"""LTI 1.3: an LMS signs people in, lists its course's members, and takes final grades."""
