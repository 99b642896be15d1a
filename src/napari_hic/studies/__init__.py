"""Simulations, and the studies that are built from several analyses."""
