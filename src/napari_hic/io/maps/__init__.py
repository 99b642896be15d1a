"""A reader for each format of contact map."""
