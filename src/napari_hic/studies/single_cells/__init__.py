"""Analyses of a stack of single cells."""
