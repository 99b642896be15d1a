name: napari-hic
display_name: Hi-C
