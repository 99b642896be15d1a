"""Figures of regions, without the window: for Python and for the command."""
