"""The workflows that take more than one call of an analysis."""
