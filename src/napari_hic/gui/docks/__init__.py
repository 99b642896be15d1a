"""The tracks and the plots beside the map."""
