"""The napari-hic command."""
