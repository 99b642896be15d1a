"""From a map to the landscape of its communities, and the cores of the largest peak."""

from dataclasses import replace

from napari_hic.communities.ensemble import Ensemble
from napari_hic.communities.landscape import Landscape
from napari_hic.studies.running.call import Bound, Results
from napari_hic.studies.running.piece import Piece

CORES = "Core communities"


def find_cores(
    piece: Piece, louvain: Bound, landscape: Bound, cores: Bound, embed: Bound
) -> Results:
    return group_runs(louvain(piece.balanced()), landscape, cores, embed)


def group_runs(runs: Ensemble | Landscape, landscape: Bound, cores: Bound, embed: Bound) -> Results:
    land = landscape(runs)
    if isinstance(runs, Landscape):
        # The groupings that were tried on the way are no part of the result's methods.
        land = land.with_history(replace(land.history, inputs={"ensemble": land.ensemble.history}))
    return {CORES: cores(land, cluster=land.largest_cluster), "Landscape": embed(land)}
