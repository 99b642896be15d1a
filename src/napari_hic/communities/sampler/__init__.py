"""The Louvain sampler: its kernels, and the memory and workers that they are given."""
