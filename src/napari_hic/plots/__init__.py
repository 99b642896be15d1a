"""Functions that draw a result on a given matplotlib Axes or Figure."""
