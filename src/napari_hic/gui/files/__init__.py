"""Opening files and projects in the window."""
