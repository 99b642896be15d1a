"""Pile-ups and saddles of one map or of several, with a panel for each map or condition."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from napari_hic.model.bins import Bins
from napari_hic.model.history import Result
from napari_hic.model.track import Track
from napari_hic.studies.averages.features import Features
from napari_hic.studies.averages.held_out import bins_read, fits_into
from napari_hic.studies.running.call import Bound, Results
from napari_hic.studies.running.piece import Piece


def pile_up(pieces: Sequence[Piece], features: Features, pileup: Bound) -> Result:
    """Average each map at the same features.

    Parameters
    ----------
    features
        Loops, domains or cores that were called here, or a file of loops, domains or sites.
    """
    # To call features again on half of the reads, the map must be able to give their bins.
    called = bins_read(features.history)
    if called and not fits_into(called, pieces[0].bins):
        pieces = _in_bins(pieces, called)
    found: Result = pileup([piece.balanced() for piece in pieces], features, **_labels(pieces))
    return found


def saddle_plot(
    pieces: Sequence[Piece],
    saddle: Bound,
    track: Track | None = None,
    orient_by: Track | None = None,
) -> Results:
    """Rank the bins of all maps by one track.

    Parameters
    ----------
    track
        What to rank the bins by. Without one, the compartment eigenvector of all maps together.
    orient_by
        If there is no track, one that is high in active chromatin, to tell A from B.
    """
    if track is not None:
        pieces, orient_by = _in_bins(pieces, track.bins), None
    maps = [piece.balanced() for piece in pieces]
    return {"Saddle plot": saddle(maps, track, orient_by=orient_by, **_labels(pieces))}


def _in_bins(pieces: Sequence[Piece], bins: Bins) -> Sequence[Piece]:
    """The pieces as they are, if one of their maps has no such bins."""
    if not all(piece.map.serves(bins.bin_size) for piece in pieces):
        return pieces
    return [replace(piece, bins=piece.map.bins(bins.region, bins.bin_size)) for piece in pieces]


def _labels(pieces: Sequence[Piece]) -> dict[str, Any]:
    conditions = [piece.condition for piece in pieces]
    names = [piece.name or f"Map {number}" for number, piece in enumerate(pieces, 1)]
    return {"names": names, "conditions": conditions if any(conditions) else None}
