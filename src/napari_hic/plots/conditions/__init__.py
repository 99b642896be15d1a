"""Plots about conditions and their replicates."""
