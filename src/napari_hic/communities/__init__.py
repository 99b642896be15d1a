"""Null models, Louvain ensembles, their landscapes and cores, and sweeps over scales."""
