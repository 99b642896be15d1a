"""Readers of tracks, genes, peaks, domains and loops."""
