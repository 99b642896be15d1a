"""Reading text tables, as people really save them."""
