"""Calling loops, and what is asked of them and of single places afterward."""
