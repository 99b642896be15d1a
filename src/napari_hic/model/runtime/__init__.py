"""How analyses run: their settings, progress, threads, memory and batches."""
