"""Calling loops from no more of a file than they need, and what else the table asks of loops."""

from collections.abc import Sequence

from napari_hic.loops.calling import call_loops, geometry_for
from napari_hic.loops.orientation import loop_convergence
from napari_hic.loops.viewpoint import find_viewpoint
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.loops import Loops
from napari_hic.model.runtime.parameters import documented_like, parameters_of
from napari_hic.studies.running.call import Bound, Call
from napari_hic.studies.running.piece import Piece


def find_loops(piece: Piece, caller: Bound) -> Result:
    reach = caller.keywords.get("reach", parameters_of(call_loops)["reach"].default)
    width = geometry_for(piece.bins, reach).width  # Unfit bins are refused before any reading.
    is_one_file = piece.map.computed is None and not piece.map.cells
    found: Result = caller(
        piece.map.source.read_band(piece.bins, width) if is_one_file else piece.counts()
    )
    return found


@documented_like(loop_convergence)
def count_convergent(
    piece: Piece, loops: Loops | Annotation, motifs: Annotation, counter: Bound
) -> Result:
    """Count on the piece's chromosome, since a file's loops may be those of the whole genome."""
    found: Result = counter(loops, motifs, chrom=piece.bins.chrom)
    return found


def at_viewpoint(call: Call, pieces: Sequence[Piece]) -> list[Piece]:
    """Of one map's pieces, those that hold a virtual 4C's viewpoint."""
    given = [entry.value for entry in call.inputs.get("genes", ())]
    genes = next((one for one in given if isinstance(one, Annotation)), None)
    text = call.steps[""].keywords.get("viewpoint", "")
    place, label = find_viewpoint(text, pieces[0].map.source.chromosomes, genes)
    holding = [
        piece
        for piece in pieces
        if piece.bins.chrom == place.chrom and piece.bins.start <= place.start < piece.bins.end
    ]
    if not holding:
        raise HicError(f"The viewpoint {label} lies outside the regions that were asked for.")
    return holding
