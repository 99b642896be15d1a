"""The layers on napari's canvas, the camera and the hover text."""
