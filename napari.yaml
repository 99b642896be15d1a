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
    - id: napari-hic.conditions_sample
      title: Open the simulated conditions
      python_name: napari_hic.gui.contributions:conditions_sample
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
      # None that napari itself reads (.csv, .npy, .npz, .h5, .bw, .nii.gz), or it would ask which
      # reader to use for every such file. The panel opens those that hold Hi-C data.
      filename_patterns:
        # Maps
        - "*.cool"
        - "*.mcool"
        - "*.scool"
        - "*.hic"
        - "*.mat"
        - "*.txt"
        - "*.tsv"
        - "*.dat"
        - "*.matrix"
        - "*.coo"
        - "*.bg2"
        - "*.homer"
        - "*.RAWobserved"
        - "*.pairs"
        - "*.validPairs"
        - "*.allValidPairs"
        - "*.mtx"
        - "*.con"
        # Tracks, domains and loops
        - "*.bed"
        - "*.bedpe"
        - "*.bedGraph"
        - "*.bg"
        - "*.bigWig"
        - "*.narrowPeak"
        - "*.broadPeak"
        - "*.gtf"
        - "*.domain"
        - "*.gff"
        - "*.gff3"
        - "*.bdg"
        - "*.wig"
        - "*.bb"
        - "*.bigBed"
        # Compressed text
        - "*.txt.gz"
        - "*.tsv.gz"
        - "*.csv.gz"
        - "*.dat.gz"
        - "*.matrix.gz"
        - "*.coo.gz"
        - "*.bg2.gz"
        - "*.homer.gz"
        - "*.RAWobserved.gz"
        - "*.pairs.gz"
        - "*.validPairs.gz"
        - "*.allValidPairs.gz"
        - "*.mtx.gz"
        - "*.con.gz"
        - "*.bed.gz"
        - "*.bedpe.gz"
        - "*.bedGraph.gz"
        - "*.bg.gz"
        - "*.bdg.gz"
        - "*.wig.gz"
        - "*.narrowPeak.gz"
        - "*.broadPeak.gz"
        - "*.gtf.gz"
        - "*.gff.gz"
        - "*.gff3.gz"
        - "*.domain.gz"
        # Saved work
        - "*.hicproj"
  # napari takes the writer with the fewest layer types for its default. The optional second type
  # keeps ours behind its own.
  writers:
    - command: napari-hic.write_shapes
      display_name: Hi-C domains or communities
      layer_types: [shapes, "tracks?"]
      filename_extensions: [.bed, .bedpe, .tsv]
    - command: napari-hic.write_map
      display_name: Hi-C map
      layer_types: [image, "tracks?"]
      filename_extensions: [.cool]
  sample_data:
    - key: genome
      display_name: Simulated genome
      command: napari-hic.genome_sample
    - key: cells
      display_name: Simulated single cells
      command: napari-hic.cells_sample
    - key: conditions
      display_name: Simulated conditions with replicates
      command: napari-hic.conditions_sample
