"""Fitting text and Axes into a given room."""
