"""Pictures that are computed from other pictures."""
