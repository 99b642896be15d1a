"""What the window holds and what is on show. Nothing here imports Qt or napari."""
