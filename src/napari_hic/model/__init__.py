"""Data types, history, progress and cancellation, and errors."""
