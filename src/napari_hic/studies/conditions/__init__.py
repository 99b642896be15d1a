"""Comparing conditions, each with its replicates."""
