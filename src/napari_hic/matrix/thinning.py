"""Drawing reads from a map of counts: subsamples, independent parts and the bootstrap."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Gt, Le, Lt
from numpy.typing import ArrayLike

from napari_hic.matrix.symmetric import with_values
from napari_hic.model.arrays import FloatArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import random_stream
from napari_hic.model.runtime.parameters import Seed
from napari_hic.model.runtime.progress import check_cancelled

_PIXELS_PER_CHUNK = 500_000
# Beyond this a float64 no longer counts in ones.
_MOST_READS = 2.0**53


@analysis("The reads were subsampled")
def subsample(
    contacts: ContactMap,
    *,
    fraction: Annotated[float, Gt(0), Le(1)] = 0.1,
    method: Literal["binomial", "multinomial"] = "binomial",
    seed: Seed = 0,
) -> ContactMap:
    """The map as it would be with fewer reads.

    Parameters
    ----------
    fraction
        The share of the reads to keep.
    method
        binomial keeps or drops each read, like sequencing less deeply. multinomial draws a fixed
        number with replacement, as Liu and Lin did, so a read can come twice.
    seed
        The same seed gives the same reads.

    Returns
    -------
    ContactMap
        The counts of the reads that were kept.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> fewer = hic.subsample(counts, fraction=0.1)
    >>> round(float(fewer.upper.sum() / counts.upper.sum()), 2)
    0.1
    """
    require_counts(contacts, "Subsampling")
    random = random_stream(seed)
    if method == "binomial":
        return _with_counts(contacts, _kept_reads(contacts, fraction, random))
    # Rounding first keeps 0.07 * 100 from becoming 8 reads.
    reads = math.ceil(round(fraction * contacts.upper.data.sum(), 6))
    return _with_counts(contacts, _multinomial(contacts.upper.data, reads, random))


@analysis("The reads that the subsample did not take were kept")
def remaining_reads(contacts: ContactMap, taken: ContactMap) -> ContactMap:
    """The reads of a map that a subsample of it did not take.

    Returns
    -------
    ContactMap
        The counts that are left.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> taken = hic.subsample(counts, fraction=0.25)
    >>> rest = hic.remaining_reads(counts, taken)
    >>> float(counts.upper.sum() - taken.upper.sum() - rest.upper.sum())
    0.0
    """
    require_counts(contacts, "Splitting the reads")
    rest = contacts.upper - taken.upper if contacts.bins == taken.bins else None
    if rest is None or rest.data.min(initial=0) < 0:
        raise HicError("The second map is not a part of the first one's reads.")
    return replace(contacts, upper=rest)


def split_reads(
    contacts: ContactMap, *, fraction: Annotated[float, Gt(0), Lt(1)] = 0.5, seed: Seed = 0
) -> tuple[ContactMap, ContactMap]:
    """Deal the reads into two maps that share none and add up to this one.

    Parameters
    ----------
    fraction
        The share of the reads that goes to the first map.
    seed
        The same seed gives the same parts.

    Returns
    -------
    tuple of ContactMap
        The map with ``fraction`` of the reads, and the map with the rest.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> first, second = hic.split_reads(counts)
    >>> bool(first.upper.sum() + second.upper.sum() == counts.upper.sum())
    True
    """
    taken = subsample(contacts, fraction=fraction, seed=seed)
    return taken, remaining_reads(contacts, taken)


@analysis("Each count was redrawn from a Poisson distribution")
def resample(contacts: ContactMap, *, seed: Seed = 0) -> ContactMap:
    """A bootstrap replicate: each count is replaced by a Poisson draw with that mean.

    Parameters
    ----------
    seed
        The same seed gives the same replicate.

    Returns
    -------
    ContactMap
        New counts, with about as many reads in all.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> round(float(hic.resample(counts).upper.sum() / counts.upper.sum()), 1)
    1.0
    """
    require_counts(contacts, "Resampling")
    return _with_counts(contacts, _in_chunks(random_stream(seed).poisson, contacts.upper.data))


def require_counts(contacts: ContactMap, job: str) -> None:
    """Raise `HicError` unless the map holds reads. ``job`` starts the sentence."""
    if contacts.kind != "counts":
        values = "not whole numbers" if contacts.kind == "stored" else contacts.kind
        raise HicError(f"{job} needs raw read counts, but this map's values are {values}.")
    if contacts.upper.data.sum() > _MOST_READS:
        raise HicError(f"{job} needs raw read counts, but this map's values are too large.")
    require_memory(20 * contacts.upper.nnz, f"{job} in a map", contacts.bins, growth=1)


def _kept_reads(contacts: ContactMap, fraction: float, random: np.random.Generator) -> FloatArray:
    return _in_chunks(
        lambda counts: random.binomial(counts.astype(np.int64), fraction), contacts.upper.data
    )


def _multinomial(counts: FloatArray, reads: int, random: np.random.Generator) -> FloatArray:
    left = counts.sum()

    def draw(chunk: FloatArray) -> FloatArray:
        nonlocal reads, left
        drawn, positive, total = np.zeros(len(chunk)), chunk > 0, chunk.sum()
        if total:
            here = int(random.binomial(reads, total / left))
            reads, left = reads - here, left - total
            drawn[positive] = random.multinomial(here, chunk[positive] / total)
        return drawn

    return _in_chunks(draw, counts)


def _in_chunks(draw: Callable[[FloatArray], ArrayLike], counts: FloatArray) -> FloatArray:
    drawn = np.empty(len(counts))
    for start in range(0, len(counts), _PIXELS_PER_CHUNK):
        check_cancelled()
        chunk = slice(start, start + _PIXELS_PER_CHUNK)
        drawn[chunk] = draw(counts[chunk])
    return drawn


def _with_counts(contacts: ContactMap, counts: FloatArray) -> ContactMap:
    upper = with_values(contacts.upper, counts)
    upper.indices, upper.indptr = upper.indices.copy(), upper.indptr.copy()
    upper.eliminate_zeros()
    return replace(contacts, upper=upper)
