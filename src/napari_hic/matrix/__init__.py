"""Masking, normalization, smoothing, distance decay, thinning and compartments."""
