"""TopDom: Shin et al. (2016), Nucleic Acids Res. 44, e70."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge

from napari_hic.model.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    kernel,
    lean_subkernel,
    true_runs,
)
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import record
from napari_hic.model.runtime.citations import Citation
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.model.track import Track
from napari_hic.tads.finishing import Finish, MaxQ, caller
from napari_hic.tads.gaps import Bridge
from napari_hic.tads.sliding_window import pairs_of, unit_free_band, usual_window, window_sums
from napari_hic.tads.topdom_rank_test import rank_sum_p_values

_SHIN = Citation("Shin et al. 2016", "Nucleic Acids Res. 44:e70", "10.1093/nar/gkv1505")
_SIGNIFICANCE = 0.05
# In a noisier map, the rank test drops many true boundaries.
_ERROR_TO_RANK = 0.075
_SHORTEST_STRETCH = 4
# The exact test's work grows as the eighth power of the window.
_WIDEST_EXACT_WINDOW = 12
_CELLS_PER_CHUNK = 100_000


@caller(f"Domains were called with TopDom ({_SHIN})", _SHIN)
def topdom(
    contacts: ContactMap,
    *,
    window: Annotated[int, Ge(1)] | None = None,
    test: Literal["normal", "exact", "none"] | None = None,
    bridge: Bridge = None,
    refine: bool = True,
    max_q: MaxQ = 0.05,
) -> Domains:
    """Call domains where the contact between a bin's left and right dips (TopDom).

    Parameters
    ----------
    window
        How many bins on each side are compared. A larger window gives fewer, larger domains.
        Unless it is set, about 200 kb (5 to 10 bins), and up to 800 kb (40 bins) in sparse maps.
    test
        Keep only the dips with significantly less contact across them than beside them. exact is
        the slower form of the same rank test, for windows up to 12; none keeps every dip.
        Unless it is set, normal, but none in sparse maps, where refining tests the dips better.

    Returns
    -------
    Domains
        The domains. Their table gives each boundary's q and strength.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.topdom(balanced).to_frame()[["chrom", "start", "end"]].head(2)
      chrom   start      end
    0  chrB       0   700000
    1  chrB  700000  1550000
    """
    finish = Finish(contacts, bridge=bridge, refine=refine, max_q=max_q)
    if window is None:
        window = finish.window_for_depth() if refine else usual_window(contacts)
        window = min(window, _WIDEST_EXACT_WINDOW) if test == "exact" else window
        record(window=window)
    if test is None:
        test = "none" if refine and finish.is_noisy(_ERROR_TO_RANK) else "normal"
        record(test=test)
    window = min(window, len(contacts))
    if test == "exact" and window > _WIDEST_EXACT_WINDOW:
        raise HicError(
            f"The exact test takes windows of up to {_WIDEST_EXACT_WINDOW} bins; "
            "for larger ones use the normal test, which then gives nearly the same result."
        )
    band, unit = unit_free_band(contacts, 2 * window + 1)
    measured = pairs_of(contacts.valid, band.shape[1])
    means = np.einsum("id->d", band) / np.maximum(measured.sum(axis=0), 1)
    signal = _signal(band, measured, means, window)
    active = np.zeros(len(contacts), bool)
    _mark_active(band, window, active)
    valid, stretches = _stretches(finish.outside_gaps(contacts.valid) & (active | ~contacts.valid))
    is_boundary = np.zeros(len(contacts) + 1, bool)
    for start, end in zip(*true_runs(valid), strict=True):
        step = math.fsum(np.abs(np.diff(signal[start:end])).tolist()) / (end - start - 1)
        _mark_candidates(signal[start:end], step, is_boundary[start:end])

    def significant(bins: IntArray) -> BoolArray:
        return _p_values(band, stretches, bins, window, test == "exact") < _SIGNIFICANCE

    if test != "none":
        _standardize(band, measured, means)
        candidates = np.flatnonzero(is_boundary)
        is_boundary[candidates] = significant(candidates)
    cuts = np.flatnonzero(is_boundary[:-1] & ~is_boundary[1:]) + 1
    domains = finish.domains(cuts, valid, window=window)
    scores = {} if test == "none" else {"boundary_zone": _boundary_zones(domains, significant)}
    shown = np.where(valid & np.append(valid[1:], False), signal * unit, np.nan)
    track = Track(contacts.bins, shown, "TopDom signal")
    return replace(domains, scores={**domains.scores, **scores}, signal=track)


def _signal(band: FloatArray, measured: BoolArray, means: FloatArray, window: int) -> FloatArray:
    """The mean contact across each bin's right edge, and 0 for the last bin."""
    index = np.arange(len(band))
    cells = np.minimum(index + 1, window) * np.minimum(index[::-1], window)
    signal = window_sums(band, window, 1) / np.maximum(cells, 1)
    if measured[:, 0].all():
        return np.asarray(signal)
    # Near cells hold far more than distant ones, so a masked cell counts as much as is usual at
    # its distance, in proportion to the measured cells of its square.
    inside = pairs_of(np.ones(len(band), bool), band.shape[1])
    whole, part = (window_sums(kept * means, window, 1) for kept in (inside, measured))
    known = part > 0
    if known.any():
        signal = np.interp(index, index[known], signal[known] * (whole[known] / part[known]))
        signal[-1] = 0
    return np.asarray(signal)


def _stretches(active: BoolArray) -> tuple[BoolArray, IntArray]:
    """The bins in long enough runs of active ones, and each such bin's run as (start, end)."""
    limits = np.zeros((len(active), 2), np.int64)
    for start, end in zip(*true_runs(active), strict=True):
        if end - start >= _SHORTEST_STRETCH:
            limits[start:end] = start, end
    return limits[:, 1] > 0, limits


def _p_values(
    scores: FloatArray, stretches: IntArray, bins: IntArray, window: int, exact: bool
) -> FloatArray:
    p_values = np.empty(len(bins))
    step = max(_CELLS_PER_CHUNK // window**2, 1)
    for first in range(0, len(bins), step):
        check_cancelled()
        chunk = bins[first : first + step]
        across, within = np.full((2, len(chunk), window**2), np.inf)
        _gather_samples(scores, stretches, chunk, window, across, within)
        p_values[first : first + step] = rank_sum_p_values(across, within, exact=exact)
    return p_values


def _boundary_zones(domains: Domains, significant: Callable[[IntArray], BoolArray]) -> BoolArray:
    """Which segments are significant at every bin, and so lie between the real domains."""
    # The middle bin alone rules out nearly all.
    zones = significant((domains.starts + domains.ends - 1) // 2)
    for row in np.flatnonzero(zones):
        zones[row] = significant(np.arange(domains.starts[row], domains.ends[row])).all()
    return zones


@kernel
def _mark_active(band: FloatArray, window: int, active: BoolArray) -> None:
    for i in range(len(band)):
        for d in range(window + 1):
            if band[i, d] != 0 or (d <= i and band[i - d, d] != 0):
                active[i] = True
                break


@kernel
def _standardize(band: FloatArray, measured: BoolArray, means: FloatArray) -> None:
    """In place, with infinity in masked cells and in constant diagonals."""
    width = band.shape[1]
    squares, cells = np.zeros(width), np.zeros(width)
    for i in range(len(band)):
        for d in range(width):
            squares[d] += measured[i, d] * (band[i, d] - means[d]) ** 2
            cells[d] += measured[i, d]
    for d in range(width):
        deviation = math.sqrt(squares[d] / max(cells[d] - 1, 1))
        squares[d] = deviation if deviation > 1e-11 * means[d] else 0.0
    for i in range(len(band)):
        for d in range(width):
            known = measured[i, d] & (squares[d] > 0)
            band[i, d] = (band[i, d] - means[d]) / squares[d] if known else np.inf


@kernel
def _gather_samples(
    scores: FloatArray,
    stretches: IntArray,
    bins: IntArray,
    window: int,
    across: FloatArray,
    within: FloatArray,
) -> None:
    for row in range(len(bins)):
        i = bins[row]
        first, stop = max(i - window, stretches[i, 0]), min(i + window + 1, stretches[i, 1])
        crossing = beside = 0
        for r in range(first, stop):
            for d in range(1, (i + 1 if r <= i else stop) - r):
                within[row, beside] = scores[r, d]
                beside += 1
            if i - window < r <= i:
                for d in range(i + 1 - r, stop - r):
                    across[row, crossing] = scores[r, d]
                    crossing += 1


@kernel
def _mark_candidates(signal: FloatArray, step: float, is_candidate: BoolArray) -> None:
    """The valleys of a piecewise linear fit to a stretch's signal, scaled by its mean ``step``."""
    last = len(signal) - 1
    if step == 0:
        return
    # Summed from the steps, as the published program does, whose rounding decides exact ties.
    y, scale = signal.copy(), 1 / step
    for i in range(last):
        y[i + 1] = y[i] + (signal[i + 1] - signal[i]) * scale
    a = knots = 0
    while True:
        b = _next_knot(y, a)
        if b == last:
            break
        knots += 1
        if y[b] < y[b - 1] and y[b] < y[b + 1]:
            is_candidate[b] = True
        lowest = a
        for k in range(a, b + 1):
            lowest = k if y[k] < y[lowest] else lowest
        if y[lowest] < y[a] and y[lowest] < y[b]:
            is_candidate[lowest] = True
        a = b
    if knots == last - 1:
        is_candidate[:] = False


@lean_subkernel
def _next_knot(y: FloatArray, a: int) -> int:
    """The end of the chord from ``a`` beyond which the fit first gets worse."""
    previous = -np.inf
    flat = True
    for b in range(a + 1, len(y)):
        rise, run = y[b] - y[a], b - a
        flat &= rise == 0  # A long flat run would otherwise cost the square of its length.
        missed = 0.0
        for k in range(a + 1, a if flat else b):
            missed += abs(rise * (k - a) - run * (y[k] - y[a]))
        length = math.sqrt(run * run + rise * rise)
        fit = length - missed / length
        if fit < previous:
            return b - 1
        previous = fit
    return len(y) - 1
