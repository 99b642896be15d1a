"""HiCseg: Lévy-Leduc et al. (2014), Bioinformatics 30, i386."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge

from napari_hic.matrix.symmetric import main_diagonal
from napari_hic.model.arrays import FloatArray, IntArray, kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import record
from napari_hic.model.runtime.citations import Citation
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.track import Track
from napari_hic.tads import hicseg_segmentation
from napari_hic.tads.finishing import Finish, MaxQ, caller
from napari_hic.tads.gaps import Bridge, bins_with_contacts
from napari_hic.tads.hicseg_segmentation import (
    SegmentModel,
    UpperRows,
    best_by_number,
    best_segmentation,
)
from napari_hic.tads.sliding_window import near_diagonal, pairs_of

_LEVY_LEDUC = Citation(
    "Lévy-Leduc et al. 2014", "Bioinformatics 30:i386", "10.1093/bioinformatics/btu443"
)
_DISTRIBUTIONS = {
    "gaussian": hicseg_segmentation.GAUSSIAN,
    "poisson": hicseg_segmentation.POISSON,
    "negative-binomial": hicseg_segmentation.NEGATIVE_BINOMIAL,
}
# Scores closer than this share of their scale are equal but for rounding.
_TIE = 1e-13
_NOISE_DIAGONALS = 10
# The model has no decay with distance, so the farther it reads, the larger its domains come out.
_USUAL_REACH = 50
_MOST_TABLE_STEPS = 2e11


@dataclass(frozen=True, eq=False, repr=False)
class HicsegDomains(Domains):
    """HiCseg's domains.

    Attributes
    ----------
    segments
        How many segments were fitted. Refining then merges some, and gaps cut others.
    likelihood
        If it was asked for, the best score with 1, 2, 3... segments, NaN where there is none.
    """

    segments: int = 0
    likelihood: FloatArray | None = None


@caller(f"Domains were called with HiCseg ({_LEVY_LEDUC})", _LEVY_LEDUC)
def hicseg(
    contacts: ContactMap,
    *,
    penalty: Annotated[float, Ge(0)] | None = None,
    segments: Annotated[int, Ge(1)] | None = None,
    distribution: Literal["poisson", "gaussian", "negative-binomial"] = "poisson",
    background: Literal["per-segment", "common"] = "per-segment",
    diagonal: bool = False,
    max_segments: Annotated[int, Ge(1)] | None = None,
    curve: bool = False,
    reach: Annotated[int, Ge(3)] | None = None,
    bridge: Bridge = None,
    refine: bool = True,
    max_q: MaxQ = 0.05,
) -> HicsegDomains:
    """Call domains as the blocks on the diagonal that explain the map best (HiCseg).

    Parameters
    ----------
    penalty
        How much a boundary must improve the fit, in units of one bin's share of the contacts.
        A larger penalty gives fewer, larger domains. Unless it is set, what noise alone could gain
        under the poisson distribution without the diagonal, and otherwise 0, as published.
    segments
        Cut the map into exactly this many segments, whatever the penalty.
    distribution
        The noise that the fit assumes. poisson suits balanced and smoothed maps too;
        negative-binomial needs counts that vary more than Poisson counts do.
    background
        Whether the contacts outside the domains have a level for each domain, or one in common.
    diagonal
        Fit the main diagonal and the empty bins too, as the published program does. A heavy
        diagonal then breaks the map into tiny domains.
    max_segments
        The most segments allowed, and the end of the likelihood curve.
    curve
        Also find the likelihood of every number of segments, which takes much longer.
    reach
        Fit only contacts between bins fewer than this many apart, so that the domains do not
        depend on the length of the region. Unless it is set, 50 when refining with the usual
        distribution, background and diagonal, and otherwise all contacts, as published.

    Returns
    -------
    HicsegDomains
        The domains. Their table gives each boundary's q and strength.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.hicseg(balanced).to_frame()[["chrom", "start", "end"]].head(2)
      chrom   start      end
    0  chrB       0   700000
    1  chrB  700000  1550000
    """
    finish = Finish(contacts, bridge=bridge, refine=refine, max_q=max_q)
    measured = contacts.valid if diagonal else bins_with_contacts(contacts, diagonal=False)
    valid = finish.outside_gaps(measured)
    is_usual = distribution == "poisson" and not diagonal
    if reach is None and refine and is_usual and background == "per-segment":
        reach = _USUAL_REACH
        record(reach=reach)
    every_pixel = UpperRows.of(contacts, np.flatnonzero(measured))
    contacts = contacts if reach is None else near_diagonal(contacts, reach)
    pixels = UpperRows.of(contacts, every_pixel.kept)
    size = len(pixels.kept)
    possible = max((size + diagonal) // 2, 1)
    allowed = min(max_segments or possible, possible)
    if segments is not None and segments > allowed:
        raise HicError(f"This map can have at most {allowed:,} segments, not {segments:,}.")
    if penalty is None:
        penalty = _noise_penalty(contacts, size) if is_usual else 0.0
        record(penalty=penalty)
    edges, likelihood = np.array([0, size]), None
    if size >= 2:
        model = _model(contacts, pixels.kept, distribution, background == "common", diagonal)
        scale, slack = _score_scale(contacts, model)
        cost = penalty / size * scale + 10 * slack
        if segments is None:
            edges = best_segmentation(pixels, model, cost, slack)
        found, most = segments or len(edges) - 1, max_segments or size // 2
        if segments or curve or found > most:
            found = segments or min(found, most)
            length = max(found, min(max_segments or 2 * found + 10, allowed)) if curve else found
            _check_table_fits(contacts, size, length)
            scores, edges_for = best_by_number(pixels, model, length, slack)
            penalized = scores - cost * np.arange(length)
            edges = edges_for(segments or int(penalized[:most].argmax()) + 1)
            if curve:
                likelihood = scores - (scale if distribution == "gaussian" else 0)
    pieces = finish.domains(pixels.kept[edges[1:-1]], valid)
    means = _mean_contacts(every_pixel, pieces, diagonal)
    levels = np.full(len(contacts), np.nan)
    for start, end, mean in zip(pieces.starts, pieces.ends, means, strict=True):
        levels[start:end] = mean
    signal = Track(contacts.bins, levels, "mean contact in domain")
    pieces = replace(pieces, scores={**pieces.scores, "mean_contact": means}, signal=signal)
    return HicsegDomains(**vars(pieces), segments=len(edges) - 1, likelihood=likelihood)


def _noise_penalty(contacts: ContactMap, size: int) -> float:
    """Schwarz's criterion, with the noise measured between neighbors along the first diagonals."""
    band = contacts.band(_NOISE_DIAGONALS + 1)[:, 1:]
    total = _fitted_sum(contacts, diagonal=False)
    if size < 2 or not band.any() or not total > 0:
        return 0.0
    both = pairs_of(contacts.valid, _NOISE_DIAGONALS + 1)[:, 1:]
    both = both[:-1] & both[1:]
    first, second = band[:-1][both] / total, band[1:][both] / total
    variance_per_mean = ((first - second) ** 2).sum() / ((first + second).sum() or 1)
    return float(f"{variance_per_mean * math.log(size) * size:.3g}")


def _model(
    contacts: ContactMap, kept: IntArray, distribution: str, common: bool, diagonal: bool
) -> SegmentModel:
    mean = dispersion = math.nan
    if common or distribution == "negative-binomial":
        mean, variance = _far_corner(contacts, kept)
        if mean == 0 and distribution != "gaussian":
            raise HicError(
                "This model is estimated from the map's far corner, which holds no contacts; "
                "use the poisson distribution with the per-segment background."
            )
        if distribution == "negative-binomial":
            if not variance > mean:
                raise HicError(
                    "The negative binomial needs counts that vary more than Poisson counts, and "
                    "those of this map's far corner do not; use the poisson distribution."
                )
            dispersion = mean**2 / (variance - mean)
            record(dispersion=dispersion)
    cells = len(kept) * (len(kept) + (1 if diagonal else -1)) / 2
    center = _fitted_sum(contacts, diagonal) / cells if contacts.reach is None else 0.0
    background = mean if common else math.nan
    return SegmentModel(_DISTRIBUTIONS[distribution], diagonal, background, dispersion, center)


def _fitted_sum(contacts: ContactMap, diagonal: bool) -> float:
    left_out = 0.0 if diagonal else main_diagonal(contacts.upper).sum()
    return max(float(contacts.upper.data.sum() - left_out), 0.0)


def _far_corner(contacts: ContactMap, kept: IntArray) -> tuple[float, float]:
    """The mean and variance of the cells of the first quarter's rows, three quarters away."""
    quarter = len(kept) // 4
    if quarter < 2 or (contacts.reach or len(contacts)) < len(contacts):
        raise HicError(
            "This model is estimated from the map's far corner, and this map has none; "
            "use the poisson or gaussian distribution with the per-segment background."
        )
    corner = contacts.upper[kept[:quarter]][:, kept[3 * quarter :]].tocoo()
    values = corner.data[corner.col >= corner.row]
    cells = quarter * (len(kept) - 3 * quarter) - quarter * (quarter - 1) // 2
    mean = float(values.sum()) / cells
    return mean, (float(values @ values) - cells * mean**2) / (cells - 1)


def _score_scale(contacts: ContactMap, model: SegmentModel) -> tuple[float, float]:
    """What the scores grow with, and how far apart rounding can put two that are equal.

    The first is the sum of the fitted cells, or for the Gaussian of their centered squares.
    """
    scale = whole = _fitted_sum(contacts, model.diagonal)
    if model.distribution == hicseg_segmentation.GAUSSIAN:
        values, left_out = contacts.upper.data, main_diagonal(contacts.upper) * (not model.diagonal)
        squares = max(float(np.einsum("i,i", values, values) - left_out @ left_out), 0.0)
        scale, whole = max(squares - model.center * whole, _TIE * squares), squares
    if not math.isfinite(whole):
        raise HicError("The values of this map are too large to fit; normalize it first.")
    return scale, _TIE * math.sqrt(scale) * math.sqrt(whole)


def _check_table_fits(contacts: ContactMap, size: int, numbers: int) -> None:
    if numbers * size**2 / 2 > _MOST_TABLE_STEPS:
        raise HicError(
            f"Trying every number of segments up to {numbers:,} on {size:,} bins would take too "
            "long; use the penalty instead, larger bins or a smaller region."
        )
    require_memory(12 * size * numbers, "HiCseg's table for a map", contacts.bins)


def _mean_contacts(pixels: UpperRows, domains: Domains, diagonal: bool) -> FloatArray:
    sums, cells = np.zeros((2, len(domains)))
    _sum_triangles(pixels, domains.starts, domains.ends, int(not diagonal), sums, cells)
    return np.asarray(sums / np.where(cells > 0, cells, np.nan))


@kernel
def _sum_triangles(
    pixels: UpperRows,
    starts: IntArray,
    ends: IntArray,
    skip: int,
    sums: FloatArray,
    cells: FloatArray,
) -> None:
    for k in range(len(starts)):
        for a in range(pixels.ranks[starts[k]], pixels.ranks[ends[k]]):
            row = pixels.kept[a]
            cells[k] += pixels.ranks[min(ends[k], row + pixels.reach)] - a - skip
            for at in range(pixels.starts[row], pixels.starts[row + 1]):
                if pixels.columns[at] >= ends[k]:
                    break
                if pixels.columns[at] >= row + skip:
                    sums[k] += pixels.data[at]
