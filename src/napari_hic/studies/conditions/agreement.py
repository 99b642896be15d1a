"""Whether replicates agree: their depth, their decay with distance, and HiCRep between them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from napari_hic.matrix.correlation import YANG, similarities, usual_distance
from napari_hic.matrix.decay import autocorrelation, log_spaced_means
from napari_hic.matrix.symmetric import row_sums, sums_by_distance, within_band
from napari_hic.matrix.thinning import subsample
from napari_hic.model.arrays import FloatArray
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.region import list_names
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.parallel import derived_seed
from napari_hic.model.runtime.parameters import Seed
from napari_hic.model.tables import table
from napari_hic.studies.conditions.samples import Conditions, Sample, samples_of

if TYPE_CHECKING:
    import pandas as pd

# A sample is out of place if it lies this many times as far from its own condition as from
# another. Without the margin, half of all samples would be, where the conditions do not differ.
_OUT_OF_PLACE = 1.3
_SHALLOW_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Agreement(Result):
    """How alike the samples are.

    Attributes
    ----------
    samples, conditions
        The name and the condition of each sample.
    chroms, bin_size
        The chromosomes that were compared, and the bin size in base pairs.
    similarity
        Samples × samples: HiCRep's correlation, at the depth of the shallowest sample. NaN
        if that has too few reads.
    by_distance
        Samples × distances in bins: the number of reads.
    pairs
        For each distance, the number of pairs of bins that have reads.
    """

    samples: tuple[str, ...]
    conditions: tuple[str, ...]
    chroms: tuple[str, ...]
    bin_size: int
    similarity: FloatArray
    by_distance: FloatArray
    pairs: FloatArray

    @property
    def chrom(self) -> str:
        return self.chroms[0] if len(self.chroms) == 1 else ""

    @property
    def reads(self) -> FloatArray:
        """Each sample's reads within chromosomes."""
        return np.asarray(self.by_distance.sum(axis=1))

    @property
    def misplaced(self) -> dict[str, str]:
        """For each sample that is clearly more like another condition than its own, that one."""
        found = {}
        for at, (sample, own) in enumerate(zip(self.samples, self.conditions, strict=True)):
            distances = {name: 1 - self._mean_with(at, name) for name in self.conditions}
            nearest = min(distances.keys() - {own}, key=distances.__getitem__, default=own)
            if distances[own] > _OUT_OF_PLACE * distances[nearest]:
                found[sample] = nearest
        return found

    @property
    def warnings(self) -> list[str]:
        """A sentence for the samples that are out of place, and one for those with few reads."""
        said = []
        if misplaced := self.misplaced:
            pairs = "; ".join(f"“{one}” is more like {other}" for one, other in misplaced.items())
            said.append(f"Check the labels and the batches: {pairs} than like its own condition.")
        is_shallow = self.reads < _SHALLOW_SHARE * np.median(self.reads)
        if shallow := [f"“{self.samples[at]}”" for at in np.flatnonzero(is_shallow)]:
            said.append(f"Far fewer reads than the others: {list_names(shallow)}.")
        return said

    @property
    def summary(self) -> str:
        if np.isnan(self.similarity).any():
            fewest = self.samples[int(self.reads.argmin())]
            return f"“{fewest}” has too few reads on {list_names(self.chroms)} to be compared."
        is_same = np.equal.outer(self.conditions, self.conditions)
        is_other = ~np.eye(len(self.samples), dtype=bool)
        groups = {"between replicates": is_same & is_other, "between conditions": ~is_same}
        means = [f"{self.similarity[g].mean():.3f} {name}" for name, g in groups.items() if g.any()]
        warnings = self.warnings
        is_checked = (is_same & is_other).any() and (~is_same).any() and not warnings
        verdict = ["No sample sits with the wrong condition."] if is_checked else warnings
        return " ".join([*verdict, f"HiCRep is {' and '.join(means)}."])

    def decay(self, sample: int) -> tuple[FloatArray, FloatArray]:
        """Distances in bp, and the share of a sample's reads in one pair of bins at each."""
        sums = self.by_distance[sample]
        distances, means = log_spaced_means(sums, self.pairs, 1, len(sums) - 1)
        return distances * self.bin_size, means / max(sums[1:].sum(), 1)

    def to_frame(self) -> "pd.DataFrame":
        """sample, condition, reads, sits_with, and HiCRep with each sample: a row per sample."""
        misplaced = self.misplaced
        sits_with = [misplaced.get(*own) for own in zip(self.samples, self.conditions, strict=True)]
        with_each = {f"hicrep_{name}": self.similarity[at] for at, name in enumerate(self.samples)}
        own = {"sample": self.samples, "condition": self.conditions}
        return table(**own, reads=self.reads.astype(np.int64), sits_with=sits_with, **with_each)

    def _mean_with(self, sample: int, condition: str) -> float:
        """NaN for its own condition if it has no replicate."""
        others = [at for at, own in enumerate(self.conditions) if own == condition and at != sample]
        return float(self.similarity[sample, others].mean()) if others else np.nan


@analysis(f"The samples were compared at equal depth by HiCRep's correlation ({YANG})", YANG)
def replicate_agreement(conditions: Conditions, *, seed: Seed = 0) -> Agreement:
    """Check that replicates are more like each other than like the other conditions.

    Parameters
    ----------
    conditions
        By condition, its replicates' maps of counts on one chromosome.
    seed
        Chooses the reads, since all samples are thinned to the depth of the shallowest.

    Returns
    -------
    Agreement
        Each sample's depth and decay with distance, and the similarity of every two.

    Examples
    --------
    >>> sheet = hic.sample_path("conditions/samples.csv")
    >>> hic.replicate_agreement(hic.read_conditions(sheet, region="chrA")).warnings
    []
    """
    samples = samples_of(conditions)
    if len(samples) < 2:
        raise HicError("Checking the replicates needs at least two samples.")
    bins = samples[0].contacts.bins
    has_reads = np.any([row_sums(one.contacts.upper) for one in samples], axis=0)
    return Agreement(
        tuple(one.name for one in samples),
        tuple(one.condition for one in samples),
        (bins.chrom,),
        bins.bin_size,
        _similarity_at_equal_depth(samples, seed),
        np.array([sums_by_distance(one.contacts.upper) for one in samples]),
        np.rint(autocorrelation(has_reads.astype(float))),
    )


@analysis("The chromosomes' correlations were averaged, weighted by their reads")
def pool_agreements(parts: Sequence[Agreement]) -> Agreement:
    """The agreement of the same samples over several chromosomes.

    Parameters
    ----------
    parts
        What `replicate_agreement` gave for each chromosome.

    Returns
    -------
    Agreement

    Examples
    --------
    >>> sheet = hic.sample_path("conditions/samples.csv")
    >>> samples = [hic.read_conditions(sheet, region=one) for one in ("chrA", "chrB")]
    >>> hic.pool_agreements([hic.replicate_agreement(one) for one in samples]).chroms
    ('chrA', 'chrB')
    """
    if len({(one.samples, one.conditions, one.bin_size) for one in parts}) != 1:
        raise HicError("Pooling needs the same samples and bin size on every chromosome.")
    longest = max(parts, key=lambda one: len(one.pairs))
    by_distance, pairs = np.zeros_like(longest.by_distance), np.zeros_like(longest.pairs)
    for one in parts:
        by_distance[:, : len(one.pairs)] += one.by_distance
        pairs[: len(one.pairs)] += one.pairs
    known = [one for one in parts if np.isfinite(one.similarity).all()] or parts
    weights = [one.reads.min() + 1 for one in known]
    return replace(
        longest,
        chroms=tuple(chrom for one in parts for chrom in one.chroms),
        similarity=np.average([one.similarity for one in known], axis=0, weights=weights),
        by_distance=by_distance,
        pairs=pairs,
    )


def _similarity_at_equal_depth(samples: Sequence[Sample], seed: int) -> FloatArray:
    """A shallow sample would otherwise seem nearest to whichever others are deepest."""
    bins = samples[0].contacts.bins
    width = usual_distance(bins) // bins.bin_size + 1
    near = [replace(one.contacts, upper=within_band(one.contacts.upper, width)) for one in samples]
    reads = [float(sums_by_distance(one.upper)[1:].sum()) for one in near]
    with suppress(HicError):  # The mitochondrion, say, has too few contacts to be correlated.
        if min(reads):
            return similarities(
                [
                    subsample(one, fraction=min(reads) / own, seed=derived_seed(seed, at))
                    for at, (one, own) in enumerate(zip(near, reads, strict=True))
                ]
            )
    return np.full((len(samples),) * 2, np.nan)
