"""The insulation score of Crane et al. (2015), Nature 523, 240, as cooltools defines it."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from annotated_types import Ge

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import record
from napari_hic.model.runtime.citations import Citation
from napari_hic.model.track import Track
from napari_hic.tads.finishing import Finish, MaxQ, caller
from napari_hic.tads.gaps import Bridge, bins_with_contacts
from napari_hic.tads.sliding_window import pairs_of, unit_free_band, usual_window, window_sums

_CRANE = Citation("Crane et al. 2015", "Nature 523:240", "10.1038/nature14450")
_LEAST_MEASURED_SHARE = 0.66
_DEEP_ENOUGH = 0.2
# Scores that agree to this many decimals are equal but for rounding.
_DECIMALS = 9


@caller(
    f"Domains were called with the insulation score ({_CRANE}), as cooltools defines it", _CRANE
)
def insulation(
    contacts: ContactMap,
    *,
    window: Annotated[int, Ge(1)] | None = None,
    min_strength: Annotated[float, Ge(0)] | None = None,
    ignore_diagonals: Annotated[int, Ge(0)] = 2,
    bridge: Bridge = None,
    refine: bool = True,
    max_q: MaxQ = 0.05,
) -> Domains:
    """Call domains between the deep valleys of the insulation score.

    Parameters
    ----------
    window
        The side, in bins, of the square that slides along the diagonal. A larger window gives
        fewer, larger domains. Unless it is set, about 400 kb, but from 5 to 20 bins.
    min_strength
        How deep a valley must be to count as a boundary, in log2 units. Unless it is set, the
        depth that best splits the valleys into weak and strong ones (Li's threshold), but when
        refining at most 0.2.
    ignore_diagonals
        Diagonals left out of the square. 2 leaves out contacts within a bin and between neighbors.

    Returns
    -------
    Domains
        The domains. Their table gives each boundary's q and strength. Their ``signal`` is the
        insulation score.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.insulation(balanced).to_frame()[["chrom", "start", "end"]].head(2)
      chrom   start      end
    0  chrB       0   700000
    1  chrB  700000  1550000
    """
    finish = Finish(contacts, bridge=bridge, refine=refine, max_q=max_q)
    if window is None:
        window = usual_window(contacts)
        record(window=window)
    if ignore_diagonals > 2 * window - 2:
        raise HicError(
            f"A window of {window} holds nothing but the {ignore_diagonals} ignored diagonals; "
            "use a larger window."
        )
    window = min(window, len(contacts))
    band, _ = unit_free_band(contacts, 2 * window)
    measured = pairs_of(contacts.valid, 2 * window).astype(np.float64)
    band[:, :ignore_diagonals] = measured[:, :ignore_diagonals] = 0
    sums, cells = window_sums(band, window, 0), window_sums(measured, window, 0)
    score = _log_ratios(sums, cells)
    usable = cells >= _LEAST_MEASURED_SHARE * cells.max()
    valleys, strengths = _valleys(_with_empty_squares(score, usable & (cells > 0)))
    if min_strength is None:
        # Li's threshold splits any set of valleys in two, even if all of them are deep.
        min_strength = min(_li_threshold(strengths), _DEEP_ENOUGH if refine else np.inf)
        record(min_strength=min_strength)
    strong = strengths >= min_strength
    valleys, strengths = valleys[strong], strengths[strong]
    # A valley is a bin and a boundary an edge, so it goes to the side where the score is lower.
    beside = np.nan_to_num(score, nan=-np.inf)
    cuts = valleys + (beside[valleys + 1] <= beside[valleys - 1])
    valid = finish.outside_gaps(bins_with_contacts(contacts))
    # Refining measures a strength of its own, which is the same for every caller.
    domains = finish.domains(cuts, valid, {"prominence" if refine else "strength": strengths})
    return replace(domains, signal=Track(contacts.bins, score, "log2 insulation score"))


def _log_ratios(sums: FloatArray, cells: FloatArray) -> FloatArray:
    """log2 of each square's mean over the median one; NaN where it holds no contact."""
    score, seen = np.full(len(sums), np.nan), sums > 0
    if seen.any():
        means = sums[cells > 0] / cells[cells > 0]
        typical = np.median(means) or np.median(means[means > 0])
        score[seen] = np.round(np.log2(sums[seen] / cells[seen] / typical), _DECIMALS)
    return score


def _with_empty_squares(score: FloatArray, usable: BoolArray) -> FloatArray:
    """The ``usable`` scores. A square without contacts has no log, and counts as the lowest."""
    lowest = float(score[usable & ~np.isnan(score)].min(initial=0))
    return np.where(usable, np.nan_to_num(score, nan=lowest), np.nan)


def _valleys(score: FloatArray) -> tuple[IntArray, FloatArray]:
    """The local minima (the middle of a flat one) and their prominences. NaN is passed over."""
    known = np.flatnonzero(~np.isnan(score))
    firsts = np.flatnonzero(np.diff(score[known], prepend=np.inf))
    if len(firsts) < 3:
        return np.zeros(0, np.int64), np.zeros(0)
    middles = known[(firsts + np.append(firsts[1:], len(known)) - 1) // 2]
    y = score[middles]
    turns = np.diff(np.sign(np.diff(y)))
    at, summits = np.flatnonzero(turns > 0) + 1, y[1:-1][turns < 0]
    walls = np.fmin(_walls(y), _walls(y[::-1].copy())[::-1])[at]
    # The deepest valley has no deeper one to be walled off from.
    walls[np.isnan(walls)] = summits.max() if len(summits) else y.max()
    return middles[at], walls - y[at]


def _li_threshold(strengths: FloatArray) -> float:
    from skimage.filters import threshold_li  # It loads scipy.ndimage, which is slow to import.

    if not len(strengths):
        return 0.0
    return float(threshold_li(strengths))  # type: ignore[no-untyped-call]


@kernel
def _walls(y: FloatArray) -> FloatArray:
    """Per point, the highest value between it and the nearest lower one on its left, or NaN."""
    walls, highest = np.full(len(y), np.nan), y.copy()
    rising, count = np.empty(len(y), np.int64), 0
    for i in range(len(y)):
        while count and y[rising[count - 1]] >= y[i]:
            count -= 1
            highest[i] = max(highest[i], highest[rising[count]])
        if count:
            walls[i] = highest[i]
        rising[count] = i
        count += 1
    return walls
