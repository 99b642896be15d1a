"""Domain callers, and comparisons of their calls."""
