"""The controls from which the panel is built."""
