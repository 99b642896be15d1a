"""The reader for each shape of map in a text file."""

from napari_hic.io.maps.binary_matrices import open_matrix_market
from napari_hic.io.maps.dense_text import open_dense
from napari_hic.io.maps.hints import FileHints
from napari_hic.io.maps.pairs import open_pairs
from napari_hic.io.maps.sparse_text import open_pixels, open_triples
from napari_hic.io.text.evidence import grid_of
from napari_hic.io.text.formats import TextFile
from napari_hic.io.text.layouts import LISTS_OF_READS
from napari_hic.model.source import Source


def open_text_map(hints: FileHints, file: TextFile) -> Source:
    if file.shape == "market":
        return open_matrix_market(hints)
    if file.shape == "dense":
        return open_dense(hints, file.table)
    if file.shape == "triples":
        return open_triples(hints, file)
    is_binned = file.shape == "pixels" or _starts_on_grid(hints, file)
    return (open_pixels(hints, file) if is_binned else None) or open_pairs(hints, file)


def _starts_on_grid(hints: FileHints, file: TextFile) -> bool:
    """Whether a list with counts may be a map's pixels."""
    if not {"count", "pos1"} <= {*file.columns} or file.layout in LISTS_OF_READS:
        return False
    step = grid_of(file.table, file.columns["pos1"], file.columns["pos2"])
    return step > 0 and step % (hints.stored_bin_size or step) == 0
