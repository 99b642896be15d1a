"""A and B compartments, from an eigenvector of observed over expected contacts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from napari_hic.matrix.correlation import same_bins
from napari_hic.matrix.decay import measured_pairs
from napari_hic.matrix.normalize import balances_first
from napari_hic.matrix.symmetric import (
    scaled_by_distance,
    sums_by_distance,
    times_vector,
    with_values,
)
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import PART, History
from napari_hic.model.partition import Partition
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.citations import LIEBERMAN_AIDEN
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import random_stream
from napari_hic.model.track import Track

if TYPE_CHECKING:
    import pandas as pd

# These three follow cooltools' eigs_cis.
_IGNORED_DIAGONALS = 2
_DISTANCE_GROUP_RATIO = 1.03
_CLIPPED_SHARE = 0.001

_CANDIDATES = 3
_FEWEST_BINS = 10
# Distances at which fewer of the cells have a contact count for less, being mostly noise.
_FULL_WEIGHT_OCCUPANCY = 0.2
_ROUGH, _EXACT = 1e-2, 1e-4
_LEAST_OVER_NOISE = 1.1
_LEAST_EIGENVALUE = 1e-4
# The share of its variance that one step explains is under 0.35 for the compartments of GM12878.
_ARM_LIKE = 0.7
_OVERTONE_LIKE = 0.9
_LEAST_ORIENTING_CORRELATION = 0.1
# How much better a later eigenvector must follow the track to be preferred.
_CLEARLY_BETTER = 1.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Compartments(Track):
    """An eigenvector per bin, NaN where masked. If it is ``oriented``, A is positive.

    Attributes
    ----------
    oriented
        Whether the sign is known, so that positive values are A.
    eigenvector
        Which one this is, counted from 1.
    eigenvalue
        The eigenvalue that belongs to the eigenvector.
    follows_arms
        Whether it only splits the map in two, no better one having been found.
    track_correlation
        Its correlation with the track that was given to orient it.
    """

    oriented: bool
    eigenvector: int
    eigenvalue: float
    follows_arms: bool
    track_correlation: float | None

    @property
    def class_names(self) -> tuple[str, str]:
        """What the labels 0 and 1 of `partition` mean."""
        return ("A", "B") if self.oriented else ("positive", "negative")

    @property
    def partition(self) -> Partition:
        """0 where the eigenvector is positive (A), 1 elsewhere (B), and −1 where it is missing."""
        labels = np.where(np.isnan(self.values), -1, self.values <= 0)
        history = History(PART, {"name": "partition"}, {"self": self.history})
        return Partition(self.bins, labels, classes=self.class_names, history=history)

    def parts(self) -> Mapping[str, object]:
        return {self.name: self, "Compartments": self.partition}

    @property
    def summary(self) -> str:
        share = np.mean(self.values[np.isfinite(self.values)] > 0)
        if self.oriented:
            sign = f"{share:.0%} of bins are in A (r = {self.track_correlation:.2f} with the track)"
        elif self.track_correlation is None:
            sign = "unoriented; give a track such as gene density to tell A from B"
        else:
            sign = "unoriented, because the track does not follow it"
        caution = " It may show chromosome arms, not compartments." if self.follows_arms else ""
        return f"Eigenvector {self.eigenvector}: {sign}.{caution}"

    def to_frame(self) -> "pd.DataFrame":
        """chrom, start, end, value and compartment: a row per bin."""
        names = np.array([*self.class_names, ""])
        return super().to_frame().assign(compartment=names[self.partition.labels])


@balances_first
@analysis(
    f"Compartments were taken from a leading eigenvector ({LIEBERMAN_AIDEN}), "
    "as cooltools defines it",
    LIEBERMAN_AIDEN,
)
def compartments(contacts: ContactMap, *, orient_by: Track | None = None) -> Compartments:
    """A and B compartments: the leading eigenvector that does not just follow chromosome arms.

    Parameters
    ----------
    orient_by
        A track that is high in active chromatin, such as gene density or early replication.
        Without one, it is unknown which sign is A.

    Returns
    -------
    Compartments
        A track with a value per bin. It is positive in A if a track was given to orient it.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> genes = hic.read_annotation(hic.sample_path("simulated_genes.bed"))
    >>> hic.compartments(balanced, orient_by=genes.to_track(balanced.bins)).oriented
    True
    """
    found = leading_eigenvector(contacts, orient_by, must_stand_out=True)
    record(eigenvector=found.eigenvector, oriented=found.oriented)
    return found


def leading_eigenvector(
    contacts: ContactMap, orient_by: Track | None, *, must_stand_out: bool = False
) -> Compartments:
    """That of `compartments`. Where none stands out from the noise, the first, or a refusal."""
    if orient_by is not None and not same_bins(orient_by.bins, contacts.bins):
        raise HicError(f"The track is of {orient_by.bins}, but the map is of {contacts.bins}.")
    valid = contacts.valid
    eigenvalues, vectors = _leading_patterns(contacts, must_stand_out)
    arms = [_step_share(vector) > _ARM_LIKE for vector in vectors]
    # Arms bring overtones with them, which change sign a few times but make no checkerboard.
    alternating = [at for at in range(1, len(arms)) if not arms[at] and _alternates(vectors[at])]
    chosen = alternating[0] if arms[0] and alternating else 0
    correlation = None
    if orient_by is not None:
        fits = np.array([_correlation(vector, orient_by.values[valid]) for vector in vectors])
        best = int(np.abs(fits).argmax())
        if abs(fits[best]) > _CLEARLY_BETTER * max(abs(fits[chosen]), _LEAST_ORIENTING_CORRELATION):
            chosen = best
        correlation = float(fits[chosen])
    vector = vectors[chosen]
    oriented = abs(correlation or 0) >= _LEAST_ORIENTING_CORRELATION
    # The solver's sign is arbitrary, so even without a track one is fixed.
    lean = correlation if correlation and oriented else vector @ np.linspace(1, 0, len(vector)) ** 2
    values = np.full(len(contacts), np.nan)
    values[valid] = np.copysign(np.sqrt(eigenvalues[chosen]), lean) * vector
    return Compartments(
        contacts.bins,
        values,
        "compartments" if oriented else "compartments (unoriented)",
        oriented=oriented,
        eigenvector=chosen + 1,
        eigenvalue=float(eigenvalues[chosen]),
        follows_arms=arms[chosen],
        track_correlation=None if correlation is None else abs(correlation),
    )


def _leading_patterns(contacts: ContactMap, must_stand_out: bool) -> tuple[FloatArray, FloatArray]:
    """The greatest eigenvalues of O/E − 1 that stand above noise, and a row of valid bins each."""
    from scipy.sparse.linalg import LinearOperator, eigsh  # It loads scipy.linalg, which is slow.

    valid, size = contacts.valid, int(np.count_nonzero(contacts.valid))
    if size < _FEWEST_BINS:
        raise HicError(f"Compartments need {_FEWEST_BINS} unmasked bins, but there are {size}.")
    require_memory(16 * contacts.upper.nnz, "Finding compartments", contacts.bins, growth=1)
    ratios, weights = _weighted_ratios(contacts)
    # The 1 that is taken off every cell makes a Toeplitz matrix, which FFT applies unstored.
    length = 1 << (2 * len(valid)).bit_length()
    spectrum = 2 * np.fft.rfft(weights, length).real

    def times(vector: FloatArray) -> FloatArray:
        full = np.zeros(len(valid))
        full[valid] = vector.ravel()
        ones = np.fft.irfft(spectrum * np.fft.rfft(full, length), length)[: len(valid)]
        return (times_vector(ratios, full) - ones)[valid]

    start = random_stream(0).normal(size=size)
    if np.abs(times(start)).max() > _LEAST_EIGENVALUE:
        matrix = LinearOperator((size, size), times, dtype=np.float64)
        (lowest,), _ = eigsh(matrix, 1, which="SA", v0=start, tol=_ROUGH)
        # Most of the work is in the eigenvectors of noise, which need not be exact.
        for tolerance in (_ROUGH, _EXACT):
            values, vectors = eigsh(matrix, _CANDIDATES + 1, which="LA", v0=start, tol=tolerance)
            kept = _above_noise(values, lowest, must_stand_out)
            misses = (times(vectors[:, at]) / values[at] - vectors[:, at] for at in kept)
            if all(np.linalg.norm(miss) <= _EXACT for miss in misses):
                break
        if len(kept):
            return values[kept], vectors.T[kept]
    raise HicError(
        f"No compartments stand out from the noise in {contacts.bins}; "
        "use larger bins or a longer region."
    )


def _above_noise(values: FloatArray, lowest: float, must_stand_out: bool) -> IntArray:
    """The places of the eigenvalues that count, the greatest first.

    Noise gives eigenvalues of both signs alike, and many that are close together. A very regular
    pattern gives a large negative one too, but leaves the next positive ones behind.
    """
    noise, order = min(-lowest, 2 * float(values.min())), np.argsort(-values)[:_CANDIDATES]
    kept = values[order] > max(_LEAST_OVER_NOISE * noise, _LEAST_EIGENVALUE)
    kept[0] |= not must_stand_out and values.max() > _LEAST_EIGENVALUE
    return order[kept]


def _weighted_ratios(contacts: ContactMap) -> tuple[sparse.csr_array, FloatArray]:
    """Observed over expected times a weight per distance, with outliers clipped; those weights."""
    upper, pairs = contacts.upper, measured_pairs(contacts)
    distances = np.arange(len(contacts))
    groups = (np.log1p(distances) / np.log(_DISTANCE_GROUP_RATIO)).astype(np.int64)

    def grouped_means(values: sparse.csr_array) -> FloatArray:
        totals = np.bincount(groups, sums_by_distance(values))
        return np.asarray((totals / np.maximum(np.bincount(groups, pairs), 1))[groups])

    expected = grouped_means(upper)
    occupancy = grouped_means(with_values(upper, np.sign(upper.data)))
    weights = np.minimum(occupancy / _FULL_WEIGHT_OCCUPANCY, 1) * (pairs > 0)
    weights[:_IGNORED_DIAGONALS] = 0
    ratios = scaled_by_distance(upper, weights / np.where(expected > 0, expected, 1))
    # A share of the contacts, not of all cells, which in a sparse map could be all of them.
    if clipped := int(_CLIPPED_SHARE * np.count_nonzero(ratios.data)):
        np.minimum(ratios.data, np.partition(ratios.data, -clipped)[-clipped], out=ratios.data)
    return ratios, weights


def _step_share(vector: FloatArray) -> float:
    """The share of the variance that the best split into a left and a right part explains."""
    centered, size = vector - vector.mean(), len(vector)
    left = np.arange(1, size)
    explained = np.cumsum(centered)[:-1] ** 2 * size / (left * (size - left))
    return float(explained.max() / max(centered @ centered, np.finfo(float).tiny))


def _alternates(vector: FloatArray) -> bool:
    """Whether the variance is spread over more than three runs of one sign."""
    runs = np.add.reduceat(vector**2, np.flatnonzero(np.diff(np.sign(vector), prepend=2)))
    return bool(np.sort(runs)[-3:].sum() < _OVERTONE_LIKE * runs.sum())


def _correlation(vector: FloatArray, track: FloatArray) -> float:
    known = np.isfinite(track)
    if known.sum() < _FEWEST_BINS or np.ptp(track[known]) == 0 or np.ptp(vector[known]) == 0:
        return 0.0
    return float(np.corrcoef(vector[known], track[known])[0, 1])
