"""Correcting a map for the uneven coverage of its bins."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Annotated, Any, Literal, cast
from weakref import WeakKeyDictionary

import numpy as np
from annotated_types import Ge
from scipy import sparse

from napari_hic.matrix.balancing import balance
from napari_hic.matrix.masking import mask_poor_bins
from napari_hic.matrix.symmetric import scaled, times_vector, without_diagonals
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.contacts import ContactMap, Mask
from napari_hic.model.errors import HicError
from napari_hic.model.history import History
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.citations import LIEBERMAN_AIDEN, Citation
from napari_hic.model.runtime.memory import require_memory

_normalized: WeakKeyDictionary[ContactMap, ContactMap] = WeakKeyDictionary()

_KNIGHT = Citation("Knight and Ruiz 2013", "IMA J. Numer. Anal. 33:1029", "10.1093/imanum/drs019")
_IMAKAEV = Citation("Imakaev et al. 2012", "Nat. Methods 9:999", "10.1038/nmeth.2148")
_RAO = Citation("Rao et al. 2014", "Cell 159:1665", "10.1016/j.cell.2014.11.021")
_METHOD_NAMES = {"kr": "KR", "ice": "ICE", "vc": "VC", "sqrt-vc": "sqrt-VC"}
_ADDITION = "To balance this sparse map, {:.3g} was added to its diagonal."


@analysis(
    "The map was normalized by {method}",
    _KNIGHT,
    _IMAKAEV,
    LIEBERMAN_AIDEN,
    _RAO,
    words={
        "kr": f"Knight-Ruiz balancing ({_KNIGHT})",
        "ice": f"iterative correction ({_IMAKAEV})",
        "vc": f"coverage ({LIEBERMAN_AIDEN})",
        "sqrt-vc": f"the square root of coverage ({_RAO})",
    },
    findings=("masked_bins", "finished_by"),
)
def normalize(
    contacts: ContactMap,
    *,
    method: Literal["kr", "ice", "vc", "sqrt-vc"] = "kr",
    mad_max: Annotated[float, Ge(0)] = 5,
    ignore_diagonals: Annotated[int, Ge(0)] = 0,
    add_to_diagonal: Annotated[float, Ge(0)] | None = None,
) -> ContactMap:
    """Correct for uneven coverage, and mask the bins that have too few contacts.

    Parameters
    ----------
    method
        kr (Knight-Ruiz) and ice (iterative correction) give every bin the same total. vc divides
        by each bin's coverage once, and sqrt-vc by its square root.
    mad_max
        Mask bins whose log coverage is this many median absolute deviations below the median.
        0 masks only the empty bins.
    ignore_diagonals
        Diagonals left out when coverage is measured, though they stay in the map. 2 leaves out
        contacts within a bin and between neighbors, as cooler does.
    add_to_diagonal
        Contacts added to each diagonal cell before kr or ice. Unless it is set, a hundredth of a
        contact is added to a map that is too sparse to balance, and nothing to any other.

    Returns
    -------
    ContactMap
        The balanced map, with the ``weights`` that were used.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> counts.kind, balanced.kind
    ('counts', 'balanced')
    """
    require_memory(8 * contacts.upper.nnz, "Balancing a map", contacts.bins, growth=1)
    fitted = without_diagonals(contacts.upper, ignore_diagonals)
    mask, coverage = mask_poor_bins(fitted, contacts.mask, mad_max)
    if not coverage.any():
        where = " beyond the ignored diagonals" if ignore_diagonals else ""
        raise HicError(f"The map of {contacts.bins} has no contacts{where} to balance.")
    added = 0.0
    if method in ("kr", "ice"):
        solution = balance(fitted, coverage, ice=method == "ice", addition=add_to_diagonal)
        weights, added = solution.weights, solution.added_to_diagonal
        record(iterations=solution.ice_sweeps + solution.newton_steps, residual=solution.residual)
        if method == "ice" and solution.newton_steps:
            record(finished_by="kr")
    elif add_to_diagonal:
        raise HicError(f"add_to_diagonal goes with the methods kr and ice, not with {method}.")
    else:
        weights = _coverage_weights(fitted, coverage, 1.0 if method == "vc" else 0.5)
    record(add_to_diagonal=added, masked_bins=np.count_nonzero(mask))
    if added:
        diagonal = sparse.diags_array(added * (coverage > 0), format="csr")
        contacts = replace(contacts, upper=contacts.upper + diagonal)
    return _weighted(contacts, weights, mask)


def normalized_once(contacts: ContactMap) -> ContactMap:
    """`normalize` with its defaults. Maps never change, so each keeps that while it lives."""
    if contacts not in _normalized:
        _normalized[contacts] = normalize(contacts)
    return _normalized[contacts]


def apply_weights(contacts: ContactMap, weights: FloatArray) -> ContactMap:
    """The map with cell (i, j) multiplied by ``weights[i] * weights[j]``.

    A bin whose weight is not a positive number is masked as missing.

    Returns
    -------
    ContactMap
        The balanced map.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.apply_weights(counts, balanced.weights).kind
    'balanced'
    """
    contacts.check_analyzable()
    weights = np.asarray(weights, np.float64)
    if weights.shape != (len(contacts),):
        raise HicError(f"There are {weights.size:,} weights for {len(contacts):,} bins.")
    usable = np.isfinite(weights) & (weights > 0)
    if not usable.any():
        raise HicError(f"The weights are missing for all of {contacts.bins.region}.")
    mask = np.where(contacts.valid & ~usable, Mask.MISSING, contacts.mask).astype(np.uint8)
    history = History("apply_weights", inputs={"contacts": contacts.history})
    return _weighted(contacts, np.where(mask == 0, weights, 0), mask).with_history(history)


def balances_first[Function: Callable[..., Any]](function: Function) -> Function:
    """Make an analysis normalize its map with the defaults, if it is given counts or stored values.

    Put it outside `analysis`, so that the history shows the step.
    """

    @wraps(function)
    def balancing(*args: Any, **kwargs: Any) -> Any:
        if args:
            args = (_balanced(args[0]), *args[1:])
        elif "contacts" in kwargs:
            kwargs["contacts"] = _balanced(kwargs["contacts"])
        return function(*args, **kwargs)

    return cast(Function, balancing)


def describe_balancing(contacts: ContactMap) -> str:
    """How a map was balanced, and which of its bins are masked and why, in plain sentences."""
    sentences = []
    steps = [step for step in contacts.history.steps() if step.function == "normalize"]
    if steps:
        settings = steps[-1].parameters
        finish = ", finished by KR" if "finished_by" in steps[-1].notes else ""
        sentences.append(f"Normalized by {_METHOD_NAMES[settings['method']]}{finish}.")
        if added := settings["add_to_diagonal"]:
            sentences.append(_ADDITION.format(added))
    elif contacts.weights is not None:
        sentences.append("Normalized by stored weights.")
    if "rebalanced_by" in contacts.history.notes:
        sentences.append("Balanced by KR for the walk, which needs equal row sums.")
        if added := contacts.history.notes.get("added_to_diagonal"):
            sentences.append(_ADDITION.format(added))
    counts = np.bincount(contacts.mask, minlength=len(Mask))
    reasons = [f"{why.reason} ({counts[why]:,})" for why in Mask if why and counts[why]]
    if reasons:
        masked = counts[1:].sum()
        sentences.append(f"Masked {masked:,} of {len(contacts):,} bins: {', '.join(reasons)}.")
    else:
        sentences.append("No bins are masked.")
    return " ".join(sentences)


def _balanced(value: Any) -> Any:
    """Anything but an unbalanced map passes, for the analysis to accept or refuse."""
    unbalanced = isinstance(value, ContactMap) and value.kind in ("counts", "stored")
    return normalize(value) if unbalanced else value


def _coverage_weights(upper: sparse.csr_array, coverage: FloatArray, power: float) -> FloatArray:
    """``coverage ** -power``, scaled so that the mean row sum is 1."""
    valid = coverage > 0
    weights = np.zeros(len(coverage))
    weights[valid] = (coverage[valid] / coverage.max()) ** -power
    return np.asarray(weights / np.sqrt(weights @ times_vector(upper, weights) / valid.sum()))


def _weighted(contacts: ContactMap, weights: FloatArray, mask: IntArray) -> ContactMap:
    """``weights`` are 0 in masked bins. Those kept with the map lead from the first values."""
    earlier = 1.0 if contacts.weights is None else contacts.weights
    overall = np.where(mask == 0, weights * earlier, np.nan)
    upper = scaled(contacts.upper, weights)
    counted = contacts.kind == "counts" or (contacts.from_counts and contacts.weights is not None)
    if contacts.kind == "smoothed" and contacts.unsmoothed is None:
        contacts = replace(contacts, unsmoothed=contacts)  # Or it would pass for never smoothed.
    return replace(
        contacts, upper=upper, mask=mask, kind="balanced", weights=overall, from_counts=counted
    )
