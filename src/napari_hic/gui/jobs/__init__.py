"""Work that runs off the GUI thread."""
