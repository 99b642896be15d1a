"""Solving for the weights that give every row of a map the sum 1.

Newton's method is that of Knight and Ruiz (2013), IMA J. Numer. Anal. 33, 1029. Masked bins have
the weight 0 throughout, so the matrix is never copied to leave them out.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from napari_hic.matrix.symmetric import main_diagonal, scaled, times_vector
from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.progress import check_cancelled

TOLERANCE = 1e-6
"""Of the Euclidean norm of (row sums − 1)."""

_MOST_NEWTON_STEPS = 100
_MOST_INNER_STEPS = 200
_MOST_ICE_SWEEPS = 200
_LEAST_FACTOR, _GREATEST_FACTOR = 0.1, 3.0
# Without total support the error only shrinks by a constant factor a step, so convergence within
# this many shows that the much dearer test of support would pass.
_QUICK_STEPS = 8
# Liu and Lin balance a map that loses 0.4% as it stands, and add to those that lose 0.7% or more.
_MOST_ERASED_SHARE = 0.005
_ADDITIONS_IN_CONTACTS = (0.01, 0.1, 1.0, 10.0)


class Solution(NamedTuple):
    """Weights (0 in masked bins), and how they were reached."""

    weights: FloatArray
    added_to_diagonal: float
    ice_sweeps: int
    newton_steps: int
    residual: float

    @property
    def converged(self) -> bool:
        return self.residual <= TOLERANCE


def balance(
    upper: sparse.csr_array,
    coverage: FloatArray,
    *,
    ice: bool = False,
    addition: float | None = None,
) -> Solution:
    """Balance the bins whose ``coverage`` (row sum) is positive.

    ``addition`` goes on the diagonal first; None adds something only if the map needs it. ICE has
    the same solution as KR, so where its sweeps are too slow, Newton's method finishes for it.
    """
    valid = coverage > 0

    def solve(added: float, quick: bool = False) -> Solution:
        start = valid / np.sqrt(np.where(valid, coverage + added, 1))
        sweeps = _MOST_ICE_SWEEPS if ice and not quick else 0
        with np.errstate(all="ignore"):  # Weights that run away end as a residual of NaN.
            return _solve(
                upper, start, added, sweeps, _QUICK_STEPS if quick else _MOST_NEWTON_STEPS
            )

    if addition is not None:
        if (solution := solve(addition)).converged:
            return solution
        raise HicError(
            f"This map is too sparse to balance with {addition:g} added to its diagonal; "
            "leave add_to_diagonal unset, or use larger bins."
        )
    supported = bool(main_diagonal(upper)[valid].all())
    if not supported and (solution := solve(0.0, quick=True)).converged:
        if not ice:
            return solution
        supported = True
    supported = supported or erased_share(upper, valid) <= _MOST_ERASED_SHARE
    if supported and (solution := solve(0.0)).converged:
        return solution
    # In a sparse map of counts this is 1, and it follows the map when that is scaled.
    one_contact = float(np.quantile(upper.data[upper.data > 0], 0.1, method="lower"))
    for contacts in _ADDITIONS_IN_CONTACTS:
        if (solution := solve(contacts * one_contact)).converged:
            return solution
    raise HicError("This map cannot be balanced; use larger bins, or the method sqrt-vc.")


def erased_share(upper: sparse.csr_array, valid: BoolArray) -> float:
    """The share of the contacts that balancing drives to 0: none with total support, all without.

    A cell survives if it lies on a permutation of positive cells. Given one such permutation,
    those are the cells within the strongly connected components of the permuted matrix.
    """
    from scipy.sparse import csgraph  # It loads scipy.linalg, which most maps never need.

    kept = scaled(upper, valid.astype(np.float64))
    full = (kept + sparse.triu(kept, k=1).T).tocsr()[valid][:, valid]
    check_cancelled()
    partners = csgraph.maximum_bipartite_matching(full, perm_type="column")
    if (partners < 0).any():
        return 1.0
    permuted = full[:, partners]
    check_cancelled()
    _, components = csgraph.connected_components(permuted, connection="strong")
    erased = np.repeat(components, np.diff(permuted.indptr)) != components[permuted.indices]
    return float(permuted.data[erased].sum() / permuted.data.sum())


def _solve(
    upper: sparse.csr_array, weights: FloatArray, added: float, most_sweeps: int, most_steps: int
) -> Solution:
    masked = weights == 0

    def balanced_times(vector: FloatArray | float) -> FloatArray:
        weighted = weights * vector
        return weights * (times_vector(upper, weighted) + added * weighted)

    sweeps = steps = 0
    while True:
        sums = balanced_times(1.0) + masked
        residual = float(np.linalg.norm(1 - sums))
        if not residual > TOLERANCE or steps == most_steps:
            return Solution(weights, added, sweeps, steps, residual)
        if sweeps < most_sweeps:
            # Row and column each take half of the correction; the whole of it would oscillate.
            weights = weights / np.sqrt(sums)
            sweeps += 1
        else:
            weights = weights * _newton_factors(balanced_times, sums)
            steps += 1


def _newton_factors(
    balanced_times: Callable[[FloatArray], FloatArray], sums: FloatArray
) -> FloatArray:
    """1 + δ, where (P + diag(sums)) δ = 1 − sums, by preconditioned conjugate gradients."""
    residual = 1 - sums
    # A Newton step leaves an error of about the square of this one, so solving further is waste.
    forcing = min(0.1, 0.3 * float(np.abs(residual).max()))
    enough = max(forcing * float(np.linalg.norm(residual)), 0.3 * TOLERANCE)
    factors = np.ones(len(sums))
    direction = residual / sums
    size = residual @ direction
    for _ in range(_MOST_INNER_STEPS):
        image = balanced_times(direction) + sums * direction
        length = size / (direction @ image)
        step = length * direction
        moved = factors + step
        if not (moved.min() > _LEAST_FACTOR and moved.max() < _GREATEST_FACTOR):
            room = np.where(step < 0, factors - _LEAST_FACTOR, _GREATEST_FACTOR - factors)
            return np.asarray(factors + (room / np.abs(step)).min() * step)
        factors = moved
        residual = residual - length * image
        if residual @ residual <= enough**2:
            break
        preconditioned = residual / sums
        previous, size = size, residual @ preconditioned
        direction = preconditioned + size / previous * direction
    return factors
