"""Smoothing a map: the walks of Liu and Lin (2025), scHiCluster's imputation and a box filter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le, Lt
from scipy import sparse

from napari_hic.matrix.banded_walks import evaluate_in_band
from napari_hic.matrix.blur import blurred, box_weights, gaussian_weights
from napari_hic.matrix.dense_walks import powers, restart_limit
from napari_hic.matrix.masking import mask_poor_bins
from napari_hic.matrix.normalize import balances_first, normalize
from napari_hic.matrix.symmetric import (
    row_sums,
    scaled,
    scaled_by_distance,
    times_vector,
    without_diagonals,
)
from napari_hic.model.arrays import FloatArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import History
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.citations import LIU_LIN, Citation
from napari_hic.model.runtime.parameters import parameters_of

# Row sums are 1 only to about 1e-7, an error that grows with the length of the walk.
Steps = Annotated[int, Ge(1), Le(1000)]
Restart = Annotated[float, Ge(0.001), Lt(1)]
Reach = Annotated[int, Ge(1)] | None

_ZHOU = Citation("Zhou et al. 2019", "PNAS 116:14011", "10.1073/pnas.1901423116")
_MOST_BINS_IN_FULL = 5000
_USUAL_REACH = 500
_ROW_SUM_TOLERANCE = 2e-6


@balances_first
@analysis(
    f"The map was smoothed by a random walk ({LIU_LIN})", LIU_LIN, findings=("rebalanced_by",)
)
def random_walk(contacts: ContactMap, *, steps: Steps = 3, reach: Reach = None) -> ContactMap:
    """Smooth by a random walk: the chance of getting from bin to bin in a fixed number of steps.

    Parameters
    ----------
    steps
        More steps smooth more.
    reach
        Keep only contacts between bins fewer than this many apart. Unless it is set, all are kept
        for maps of up to 5,000 bins, and 500 diagonals for larger ones.

    Returns
    -------
    ContactMap
        The smoothed map.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.random_walk(balanced, steps=2).kind
    'smoothed'
    """
    (smoothed,), notes = _walk(contacts, [steps], [], reach)
    record(**notes)
    return smoothed


@balances_first
@analysis(
    f"The map was smoothed by a random walk with restart ({LIU_LIN})",
    LIU_LIN,
    findings=("rebalanced_by",),
)
def random_walk_with_restart(
    contacts: ContactMap, *, restart: Restart = 0.1, reach: Reach = None
) -> ContactMap:
    """Smooth by a random walk that keeps returning to the bin where it started.

    Parameters
    ----------
    restart
        The chance of returning at each step. A smaller one smooths more.
    reach
        Keep only contacts between bins fewer than this many apart. Unless it is set, all are kept
        for maps of up to 5,000 bins, and 500 diagonals for larger ones.

    Returns
    -------
    ContactMap
        The smoothed map.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.random_walk_with_restart(balanced, restart=0.5).kind
    'smoothed'
    """
    (smoothed,), notes = _walk(contacts, [], [restart], reach)
    record(**notes)
    return smoothed


@balances_first
def many_walks(
    contacts: ContactMap,
    *,
    steps: Sequence[int] = (),
    restarts: Sequence[float] = (),
    rough: bool = False,
) -> list[ContactMap]:
    """A `random_walk` for each of ``steps``, then a walk with restart for each of ``restarts``.

    The maps and their histories are those of the single calls, but the work is shared. If they
    may be ``rough``, the walks with restart agree with the single calls to only five digits.
    """
    contacts.check_analyzable()
    steps = [parameters_of(random_walk)["steps"].check(count) for count in steps]
    restarts = [parameters_of(random_walk_with_restart)["restart"].check(p) for p in restarts]
    if not steps and not restarts:
        return []
    maps, notes = _walk(contacts, steps, restarts, None, rough)
    reach = {"reach": notes.pop("reach")}
    calls: list[tuple[str, dict[str, Any]]] = [("random_walk", {"steps": s}) for s in steps]
    calls += [("random_walk_with_restart", {"restart": restart}) for restart in restarts]
    return [
        smoothed.with_history(
            History(name, settings | reach, {"contacts": contacts.history}, notes)
        )
        for smoothed, (name, settings) in zip(maps, calls, strict=True)
    ]


@analysis(f"The map was imputed as in scHiCluster's Gaussian routine ({_ZHOU})", _ZHOU)
def schicluster(
    contacts: ContactMap,
    *,
    restart: Annotated[float, Ge(0.001), Le(0.999)] = 0.5,
    sigma: Annotated[float, Ge(0), Le(10)] = 1,
    reach: Reach = None,
) -> ContactMap:
    """Impute a sparse map as scHiCluster does (Zhou et al. 2019): a blur, then a walk with restart.

    Parameters
    ----------
    restart
        The chance of returning at each step. A smaller one smooths more.
    sigma
        The width of the blur, in bins.
    reach
        Keep only contacts between bins fewer than this many apart. Unless it is set, all are kept
        for maps of up to 5,000 bins, and 500 diagonals for larger ones.

    Returns
    -------
    ContactMap
        The imputed map.

    Examples
    --------
    >>> path = hic.sample_path("simulated_cells.scool")
    >>> cells = hic.open_cells(path, region="chrB", bin_size=100_000)
    >>> hic.schicluster(cells.cell(cells.names[0])).kind
    'smoothed'
    """
    reach = _choose_reach(contacts, reach)
    record(reach=reach)
    upper = blurred(_off_diagonal(contacts), gaussian_weights(contacts, sigma))
    upper = without_diagonals(upper, 1)
    mask, totals = mask_poor_bins(upper, contacts.mask, mad_max=0)
    if not totals.any():
        raise HicError(f"The map of {contacts.bins} has no contacts between bins to impute from.")
    # The walk D⁻¹B is not symmetric, but is D^-½ S D^½ for a symmetric S, as are functions of it.
    roots = np.sqrt(np.where(totals > 0, totals, 1))
    upper = scaled(upper, (totals > 0) / roots)
    similar = replace(contacts, upper=upper, mask=mask)

    def without_zero_steps(matrix: FloatArray) -> Iterator[FloatArray]:
        limit = restart_limit(matrix, restart)
        limit[np.diag_indices_from(limit)] -= restart
        yield limit

    (walked,) = evaluate_in_band(similar, without_zero_steps, 1, reach, totals)
    # E + Eᵀ has the cells F[i, j] (roots[j] / roots[i] + roots[i] / roots[j]). E's rows sum to 1.
    sums = 1 + roots * _walked_vector(upper, restart, (totals > 0) / roots)
    walked.data *= np.repeat(totals, np.diff(walked.indptr)) + totals[walked.indices]
    imputed = scaled(walked, 1 / (roots * np.sqrt(sums * (1 - restart))))
    return replace(_smoothed(contacts, imputed, reach), mask=mask)


@analysis("The map was smoothed by a mean filter")
def box_filter(contacts: ContactMap, *, radius: Annotated[int, Ge(1), Le(50)] = 1) -> ContactMap:
    """Smooth by replacing each cell with the mean of the square around it.

    Parameters
    ----------
    radius
        Bins on each side of the cell: 1 averages 3 × 3 cells. Masked bins are left out of the mean.

    Returns
    -------
    ContactMap
        The smoothed map.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> hic.box_filter(counts, radius=2).kind
    'smoothed'
    """
    upper = blurred(contacts, box_weights(contacts, radius))
    if contacts.reach is None:
        return _smoothed(contacts, upper, len(contacts))
    reach = contacts.reach - 2 * radius  # Farther squares would take in unmeasured cells.
    if reach < 1:
        raise HicError(f"A radius of {radius} is too wide for a band of {contacts.reach} bins.")
    within = (np.arange(len(contacts)) < reach).astype(np.float64)
    return _smoothed(contacts, scaled_by_distance(upper, within), reach)


SMOOTHERS: dict[str, Callable[..., ContactMap]] = {
    "random_walk": random_walk,
    "random_walk_with_restart": random_walk_with_restart,
    "schicluster": schicluster,
    "box_filter": box_filter,
}


def _walk(
    contacts: ContactMap,
    steps: Sequence[int],
    restarts: Sequence[float],
    reach: int | None,
    rough: bool = False,
) -> tuple[list[ContactMap], dict[str, Any]]:
    """A map for each of ``steps`` and then of ``restarts``, and what their histories record."""
    reach = _choose_reach(contacts, reach)
    notes: dict[str, Any] = {"reach": reach}
    given = contacts
    errors = np.abs(row_sums(contacts.upper) - 1)[contacts.valid]
    if not len(errors) or errors.max() > _ROW_SUM_TOLERANCE:
        contacts = normalize(contacts, mad_max=0)
        added = contacts.history.parameters["add_to_diagonal"]
        notes |= {"rebalanced_by": "kr"} | ({"added_to_diagonal": added} if added else {})
    rising = sorted(set(steps))

    def walks(transitions: FloatArray) -> Iterator[FloatArray]:
        yield from powers(transitions, rising)
        for restart in restarts:
            yield restart_limit(transitions, restart, rough=rough)

    uppers = evaluate_in_band(contacts, walks, len(rising) + len(restarts), reach)
    ordered = [uppers[rising.index(count)] for count in steps] + uppers[len(rising) :]
    maps = [replace(_smoothed(given, upper, reach), mask=contacts.mask) for upper in ordered]
    return maps, notes


def _choose_reach(contacts: ContactMap, reach: int | None) -> int:
    if reach is None:
        reach = len(contacts) if len(contacts) <= _MOST_BINS_IN_FULL else _USUAL_REACH
    return min(reach, contacts.reach or len(contacts))


def _smoothed(contacts: ContactMap, upper: sparse.csr_array, reach: int) -> ContactMap:
    band = reach if reach < len(contacts) else None
    first = contacts.unsmoothed or contacts
    return replace(
        contacts, upper=upper, kind="smoothed", weights=None, reach=band, unsmoothed=first
    )


def _off_diagonal(contacts: ContactMap) -> ContactMap:
    return replace(contacts, upper=without_diagonals(contacts.upper, 1))


def _walked_vector(upper: sparse.csr_array, restart: float, vector: FloatArray) -> FloatArray:
    """``restart * S (I − (1 − restart) S)⁻¹ vector``, whole, where the walk is kept as a band."""
    from scipy.sparse.linalg import LinearOperator, cg  # It loads scipy.linalg, which is slow.

    system = LinearOperator(
        upper.shape, lambda x: x - (1 - restart) * times_vector(upper, x), dtype=np.float64
    )
    return restart * times_vector(upper, cg(system, vector, rtol=1e-12)[0])
