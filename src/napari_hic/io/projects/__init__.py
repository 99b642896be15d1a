"""Saved work, and the files that it refers to."""
