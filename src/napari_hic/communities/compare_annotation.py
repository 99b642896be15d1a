"""The partitions of a sweep that are most like known divisions of the chromosome."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from napari_hic.communities.divisions import Division, Known, divisions
from napari_hic.communities.mutual_information import adjusted_mutual_information
from napari_hic.communities.sweeps.setting import Setting
from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult
from napari_hic.model.region import format_length
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.progress import report
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Match:
    """A known division, and the setting whose best partition is most like it.

    Attributes
    ----------
    ami_by_setting
        The adjusted mutual information with each setting of the sweep, in its order.
    """

    division: Division
    setting: Setting
    ami_by_setting: FloatArray

    @property
    def ami(self) -> float:
        return float(self.ami_by_setting.max())


@dataclass(frozen=True, eq=False)
class Comparison(BinnedResult):
    """How the scales of a sweep compare with each known division that an annotation gives.

    Attributes
    ----------
    sweep
        The sweep that was compared.
    matches
        For each known division, its most similar setting and how similar the two are.
    """

    sweep: Sweep
    matches: tuple[Match, ...]

    @property
    def bins(self) -> Bins:
        return self.sweep.bins

    @property
    def divisions(self) -> list[Division]:
        return [match.division for match in self.matches]

    @property
    def summary(self) -> str:
        return " ".join(
            f"{match.division.name} ({format_length(match.division.effective_size)}): most like "
            f"the communities of {format_length(match.setting.effective_size)}, "
            f"AMI {match.ami:.2f}."
            for match in self.matches
        )

    def to_frame(self) -> "pd.DataFrame":
        """A row per division: its sizes in bp, then the most similar setting and their AMI."""
        settings = [match.setting for match in self.matches]
        return table(
            division=[division.name for division in self.divisions],
            median_size=[division.median_size for division in self.divisions],
            effective_size=[division.effective_size for division in self.divisions],
            alpha=[setting.alpha for setting in settings],
            gamma=[setting.gamma for setting in settings],
            community_size=[setting.effective_size for setting in settings],
            ami=[match.ami for match in self.matches],
            mean_distance=[setting.mean_distance for setting in settings],
            kind=[setting.kind for setting in settings],
        )


@analysis("The communities were compared with known structure by adjusted mutual information")
def compare_annotation(sweep: Sweep, annotation: Known) -> Comparison:
    """Find the scales that are most like known TADs, subcompartments or A/B compartments.

    Each setting's best partition is scored by adjusted mutual information (AMI), over the bins
    that the annotation labels: 1 is the same division, and 0 is no more alike than chance.

    Returns
    -------
    Comparison
        For each division that the annotation gives, the setting that is most like it.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=250_000)
    >>> swept = hic.sweep(counts, alphas=[0.75], gammas=[0.6, 0.8], runs=20)
    >>> known = hic.read_annotation(hic.sample_path("simulated_compartments.bed"))
    >>> len(hic.compare_annotation(swept, known).matches)
    2
    """
    known = divisions(annotation, sweep.bins)
    valid = sweep.settings[0].labels >= 0
    # Where all bins are in one part, or each in its own, no partition is better than chance.
    known = [division for division in known if _divides(division.labels[valid])]
    if not known:
        raise HicError(
            f"The annotation does not group the unmasked bins of {sweep.bins} into two or more "
            "parts, so there is nothing to compare."
        )
    scores = np.empty((len(known), len(sweep.settings)))
    for at, setting in enumerate(sweep.settings):
        report("Comparing partitions", at, len(sweep.settings))
        scores[:, at] = [adjusted_mutual_information(d.labels, setting.labels) for d in known]
    return Comparison(
        sweep,
        tuple(
            Match(division, sweep.settings[ami.argmax()], ami)
            for division, ami in zip(known, scores, strict=True)
        ),
    )


def _divides(labels: IntArray) -> bool:
    labeled = labels[labels >= 0]
    return 1 < len(np.unique(labeled)) < len(labeled)
