"""Averages of a map around features (pile-ups) and by compartment (saddles)."""
