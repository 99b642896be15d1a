"""The tracks under a map, for the window and for figures alike."""

from napari_hic.plots.tracks.row import TrackRow, row_heights
from napari_hic.plots.tracks.stack import draw_track_rows

__all__ = ["TrackRow", "draw_track_rows", "row_heights"]
