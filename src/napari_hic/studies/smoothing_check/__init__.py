"""Whether smoothing helps a TAD caller on a map."""
