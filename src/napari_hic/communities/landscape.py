"""The solution landscape of an ensemble: its clusters, and whether its scale is robust."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from annotated_types import Gt, Le

from napari_hic.communities.distances import mean_of_pairs, partition_distances
from napari_hic.communities.ensemble import Ensemble
from napari_hic.communities.scale_check import UNCHECKED, with_survival
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult
from napari_hic.model.partition import Partition
from napari_hic.model.region import format_length
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.citations import HOLMGREN
from napari_hic.model.runtime.parameters import Workers
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["robust", "local maxima", "degenerate", "trivial", "distance alone"]

ROBUST_DISTANCE = 0.1
UNEVEN_QUALITY_CV = 7.5e-4
TRIVIAL_LARGEST_SHARE = 0.9
TRIVIAL_ALONE_SHARE = 0.5
THRESHOLDS = (
    f"Robust: the mean distance between runs is below {ROBUST_DISTANCE}. Trivial: so it is, but "
    f"one community holds over {TRIVIAL_LARGEST_SHARE:.0%} of the bins or over "
    f"{TRIVIAL_ALONE_SHARE:.0%} are alone. Distance alone: so it is, but the excess contact is "
    f"less than is needed. Otherwise local maxima if CV(Q) is at least {UNEVEN_QUALITY_CV:g}, and "
    "degenerate if it is lower."
)


def classify(
    *, mean_distance: float, quality_cv: float, largest_share: float, alone_share: float
) -> Kind:
    """The class of a landscape by its runs alone. `Ensemble` has the last three figures."""
    if mean_distance >= ROBUST_DISTANCE:
        return "local maxima" if quality_cv >= UNEVEN_QUALITY_CV else "degenerate"
    trivial = largest_share > TRIVIAL_LARGEST_SHARE or alone_share > TRIVIAL_ALONE_SHARE
    return "trivial" if trivial else "robust"


@dataclass(frozen=True, eq=False)
class Landscape(BinnedResult):
    """An ensemble with the distances between its runs, and their clusters (the peaks).

    Attributes
    ----------
    ensemble
        The runs.
    distances
        Runs × runs, from 0 for equal partitions to below 1.
    clusters
        The cluster of each run. They are numbered by their centers' Q, so 0 holds the best run.
    centers
        The run at the center of each cluster.
    d_max
        How far a run may be from the center of its cluster.
    mean_distance
        The mean distance between two runs. The smaller it is, the better they agree.
    """

    ensemble: Ensemble
    distances: FloatArray
    clusters: IntArray
    centers: IntArray
    d_max: float
    mean_distance: float

    def __repr__(self) -> str:
        return f"<Landscape of {self.bins}, {self.kind}, {len(self.centers):,} clusters>"

    @property
    def bins(self) -> Bins:
        return self.ensemble.bins

    @property
    def cluster_sizes(self) -> IntArray:
        """The number of runs in each cluster."""
        return np.bincount(self.clusters)

    @property
    def largest_cluster(self) -> int:
        return int(self.cluster_sizes.argmax())

    @property
    def agreement(self) -> float:
        """The share of the runs that the largest cluster holds."""
        return float(self.cluster_sizes.max() / len(self.clusters))

    @property
    def kind(self) -> Kind:
        """The verdict on the scale, as a short name that a program can test."""
        kind = classify(
            mean_distance=self.mean_distance,
            quality_cv=self.ensemble.quality_cv,
            largest_share=self.ensemble.largest_share,
            alone_share=self.ensemble.alone_share,
        )
        check = self.ensemble.check
        return "distance alone" if kind == "robust" and check and not check.beats_distance else kind

    @property
    def summary(self) -> str:
        is_robust = self.kind == "robust"
        return with_survival(self.verdict, self.ensemble.check) if is_robust else self.verdict

    @property
    def verdict(self) -> str:
        """The class in a sentence or two, without what redrawn reads show."""
        size, kind = format_length(self.ensemble.effective_size), self.kind
        if kind == "robust":
            return f"Robust: {self.agreement:.0%} of runs agree, on communities of about {size}."
        if kind == "distance alone":
            return (
                "Distance alone: the runs agree, but on communities that are no stronger than "
                f"distance alone explains. No robust communities at this scale ({size})."
            )
        if kind == "trivial":
            alone = self.ensemble.alone_share > TRIVIAL_ALONE_SHARE
            why = "most bins are alone" if alone else "one community holds nearly every bin"
            return f"Trivial: the runs agree only because {why}."
        quality = "about equally good" if kind == "degenerate" else "of uneven quality"
        return (
            f"{kind.capitalize()}: the runs find different partitions, {quality}. "
            f"No robust communities at this scale ({size})."
        )

    @property
    def explanation(self) -> str:
        """The figures behind the class, and the thresholds."""
        check = self.ensemble.check
        return (
            f"{check.explanation if check else UNCHECKED} Mean distance {self.mean_distance:.3f}, "
            f"CV(Q) {self.ensemble.quality_cv:.2g}. {THRESHOLDS}"
        )

    def center(self, cluster: int) -> Partition:
        """The partition at the center of a cluster."""
        if not 0 <= cluster < len(self.centers):
            raise HicError(
                f"There is no cluster {cluster}; they run from 0 to {len(self.centers) - 1}."
            )
        return self.ensemble.partition(int(self.centers[cluster]))

    def to_frame(self) -> "pd.DataFrame":
        """cluster, runs, and its center's run, quality and effective_size: a row per cluster."""
        return table(
            cluster=np.arange(len(self.centers)),
            runs=self.cluster_sizes,
            center=self.centers,
            quality=self.ensemble.quality[self.centers],
            effective_size=self.ensemble.effective_sizes[self.centers],
        )


@analysis(
    f"The partitions were clustered by their weighted Jaccard distance ({HOLMGREN})", HOLMGREN
)
def landscape(
    ensemble: Ensemble | Landscape,
    *,
    d_max: Annotated[float, Gt(0), Le(1)] = 0.1,
    workers: Workers = None,
) -> Landscape:
    """Group similar partitions into peaks, and judge whether their scale is robust.

    Given a landscape, it groups the runs anew and keeps their distances.

    Parameters
    ----------
    d_max
        How different a partition must be from all better solutions (peaks of the landscape) to
        count as a new one: 0 is identical, and 1 nothing in common.
    workers
        How many processor cores to use; all by default.

    Returns
    -------
    Landscape
        The peaks, and the verdict on the scale as ``kind``. Its ``summary`` says both in words.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=250_000)
    >>> land = hic.landscape(hic.louvain(counts, size=2_000_000, runs=50))
    >>> int(land.cluster_sizes.sum())
    50
    """
    if isinstance(ensemble, Landscape):
        distances, ensemble = ensemble.distances, ensemble.ensemble
    elif len(ensemble) < 2:
        raise HicError("A landscape needs at least 2 runs to compare.")
    else:
        distances = partition_distances(ensemble.partitions, workers)
    clusters, centers = _cluster(distances, ensemble.quality, d_max)
    return Landscape(ensemble, distances, clusters, centers, d_max, mean_of_pairs(distances))


def _cluster(distances: FloatArray, quality: FloatArray, d_max: float) -> tuple[IntArray, IntArray]:
    nearest, clusters = np.full(len(quality), np.inf, np.float32), np.zeros(len(quality), np.int64)
    centers: list[int] = []
    for run in np.argsort(-quality, kind="stable"):
        if nearest[run] >= d_max and nearest[run] > 0:
            check_cancelled()
            clusters[distances[run] < nearest] = len(centers)
            np.minimum(nearest, distances[run], out=nearest)
            centers.append(run)
    return clusters, np.array(centers)
