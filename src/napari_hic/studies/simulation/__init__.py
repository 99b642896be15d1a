"""Simulated maps, with their true structure."""
