"""The tabs of the Hi-C panel: each reads its form, starts a job and shows the result."""
