name: napari-hic
display_name: Hi-C
categories: ["Visualization", "Segmentation", "IO"]
contributions:
  commands:
    - id: napari-hic.panel
      title: Show the Hi-C panel
      python_name: napari_hic.gui.panel:HicWidget
    - id: napari-hic.read
      title: Open a Hi-C map, track or project
      python_name: napari_hic.gui.contributions:get_reader
    - id: napari-hic.genome_sample
      title: Open the simulated genome
      python_name: napari_hic.gui.contributions:genome_sample
    - id: napari-hic.cells_sample
      title: Open the simulated single cells
      python_name: napari_hic.gui.contributions:cells_sample
    - id: napari-hic.write_shapes
      title: Export domains or communities
      python_name: napari_hic.gui.contributions:write_layer
    - id: napari-hic.write_map
      title: Export a Hi-C map
      python_name: napari_hic.gui.contributions:write_layer
  widgets:
    - command: napari-hic.panel
      display_name: Hi-C
  readers:
    - command: napari-hic.read
      filename_patterns:
        # Maps
        - "*.cool"
        - "*.mcool"
        - "*.scool"
        - "*.hic"
        - "*.h5"
        - "*.hdf5"
        - "*.npy"
        - "*.npz"
        - "*.mat"
        - "*.txt"
        - "*.tsv"
        - "*.csv"
        - "*.dat"
        - "*.matrix"
        - "*.coo"
        - "*.bg2"
        - "*.homer"
        - "*.RAWobserved"
        - "*.pairs"
        - "*.validPairs"
        - "*.allValidPairs"
        - "*.gz"
        # Tracks, domains and loops
        - "*.bed"
        - "*.bedpe"
        - "*.bedGraph"
        - "*.bg"
        - "*.bw"
        - "*.bigWig"
        - "*.narrowPeak"
        - "*.broadPeak"
        - "*.gtf"
        - "*.domain"
        # Saved work
        - "*.hicproj"
  writers:
    - command: napari-hic.write_shapes
      display_name: Hi-C domains or communities
      layer_types: [shapes]
      filename_extensions: [.bed, .bedpe, .tsv]
    - command: napari-hic.write_map
      display_name: Hi-C map
      layer_types: [image]
      filename_extensions: [.cool]
  sample_data:
    - key: genome
      display_name: Simulated genome
      command: napari-hic.genome_sample
    - key: cells
      display_name: Simulated single cells
      command: napari-hic.cells_sample
