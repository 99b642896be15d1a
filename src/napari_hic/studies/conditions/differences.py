"""Differences: what changed between conditions, on one chromosome or on many."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from napari_hic.model.annotation import Annotation
from napari_hic.model.arrays import FloatArray
from napari_hic.model.bins import Bins
from napari_hic.model.errors import HicError
from napari_hic.model.history import History, Result
from napari_hic.model.region import list_names, match_chrom
from napari_hic.model.tables import table
from napari_hic.model.track import Curves, Track
from napari_hic.studies.conditions import sentences
from napari_hic.studies.conditions.comparison import NOT_DETECTED, LocusTests
from napari_hic.studies.conditions.listing import SCORE_TITLES, as_features, joined_calls
from napari_hic.studies.conditions.loci import KINDS, Kind, LocusScores, Untested

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS: dict[str, Any] = {
    **{"kind": str, "chrom": str, "start": np.int64, "end": np.int64},
    **{"change": float, "se": float, "q": float, "called": bool},
    **{"condition": str, "verdict": str, "p": float, "total_change": float},
}


class GlobalChange(NamedTuple):
    """How many times as strong a kind is as in the reference. ``p`` is NaN without replicates.

    Both are NaN for a kind that hardly stands out from the noise.
    """

    condition: str
    kind: Kind
    ratio: float
    p: float


@dataclass(frozen=True, eq=False)
class Differences(Result):
    """The boundaries, domains, compartments and cores that differ between conditions.

    Attributes
    ----------
    samples, conditions
        The name of each sample, and of its condition. The first condition is the reference.
    chromosomes
        The bins of each chromosome that was compared.
    kinds
        The kinds of structure that were asked for.
    scores
        Each sample's scores, for each kind on each chromosome.
    untested
        The kinds that could not be scored on a chromosome, with the reasons.
    comparisons
        The tests of each kind in each condition but the reference, over all the chromosomes.
    max_q, min_change
        The false discovery rate of the calls, and the change in log2 that they must exceed.
        Compartments must exceed twice that.
    """

    samples: tuple[str, ...]
    conditions: tuple[str, ...]
    chromosomes: tuple[Bins, ...]
    kinds: tuple[Kind, ...]
    scores: tuple[LocusScores, ...]
    untested: tuple[Untested, ...]
    comparisons: tuple[LocusTests, ...]
    max_q: float
    min_change: float

    def __repr__(self) -> str:
        called = sum(int(one.called.sum()) for one in self.comparisons)
        where = list_names(bins.chrom for bins in self.chromosomes)
        return f"<Differences from {self.reference} on {where}: {called:,} called>"

    @property
    def chrom(self) -> str:
        return self.chromosomes[0].chrom if len(self.chromosomes) == 1 else ""

    @property
    def reference(self) -> str:
        """The condition that the others are compared with."""
        return self.conditions[0]

    @property
    def bin_size(self) -> int:
        return self.chromosomes[0].bin_size

    @property
    def headline(self) -> str:
        """A line for each compared condition: the global changes, and the calls beyond them."""
        return sentences.headline(self.conditions, self.kinds, self.comparisons, self.untested)

    @property
    def caveats(self) -> list[str]:
        """What to keep in mind about this result, a sentence or two each."""
        return [
            *sentences.replicate_caveats(self.conditions, self.comparisons),
            *sentences.locus_caveats(self.scores, self.comparisons, self.untested),
        ]

    @property
    def summary(self) -> str:
        return "\n".join([self.headline, *self.caveats])

    @property
    def amplitudes(self) -> dict[Kind, FloatArray]:
        """By tested kind, how strong it is in each sample. The reference's mean is 1."""
        found = {}
        for kind in KINDS:
            if own := [one.changes.amplitudes for one in self.comparisons if one.kind == kind]:
                found[kind] = np.ma.masked_invalid(own).mean(axis=0).filled(np.nan)
        return found

    @property
    def global_changes(self) -> list[GlobalChange]:
        return [GlobalChange(c.condition, c.kind, c.ratio, c.ratio_p) for c in self.comparisons]

    def to_frame(self) -> "pd.DataFrame":
        """A row per tested locus and compared condition.

        kind, chrom, start and end say what and where it is; a boundary's start is its position.
        change is the condition minus the reference in log2, beyond the global change, which
        total_change includes. se, p, q, called and verdict give the test, and ``score_NAME`` each
        sample's score. A core need not be one stretch, so members lists its stretches.
        """
        types = _COLUMNS | {f"score_{name}": float for name in self.samples} | {"members": str}
        blocks = [
            self._rows(one, index) for one in self.comparisons for index in np.unique(one.part)
        ]
        return table(
            **{
                name: np.concatenate([np.zeros(0, kind), *(block[name] for block in blocks)])
                for name, kind in types.items()
            }
        )

    def tracks(self, kind: Kind, chrom: str | None = None) -> dict[str, Track]:
        """By sample, its score along a chromosome. Empty if the kind was not scored there.

        A bin holds the boundary score of its left edge, or the level of its domain or core.
        """
        if kind not in KINDS:
            raise HicError(f"There is no kind '{kind}'; the kinds are {list_names(KINDS)}.")
        if not (chrom := chrom or self.chrom):
            raise HicError("These differences are of several chromosomes, so name one.")
        scored = {one.bins.chrom: one for one in self.scores if one.kind == kind}
        if (known := match_chrom(chrom, scored)) is None:
            return {}
        rows = zip(self.samples, scored[known].painted(), strict=True)
        return {name: Track(scored[known].bins, values, name) for name, values in rows}

    @cached_property
    def calls(self) -> "pd.DataFrame":
        """The called rows, largest change first. Adjacent compartment bins make one row."""
        return joined_calls(self.to_frame())

    def as_first_called(self) -> "Differences":
        """With its history from before `call_changes`, so that a slider's steps do not pile up."""
        earlier = self.history.inputs.get("differences")
        return self.with_history(earlier) if isinstance(earlier, History) else self

    def parts(self) -> Mapping[str, Annotation | Curves]:
        """The called changes, and for each kind the samples' scores."""
        return self._parts

    @cached_property
    def _parts(self) -> dict[str, Annotation | Curves]:
        changes = as_features(
            self.calls, self.bin_size, name_conditions=len({*self.conditions}) > 2
        )
        groups = dict(zip(self.samples, self.conditions, strict=True))
        scored = {one.kind for one in self.scores}
        return {"Changes": changes} | {
            title: Curves(groups, cache(partial(self.tracks, kind)), 0.5 * (kind != "boundary"))
            for kind, title in SCORE_TITLES.items()
            if kind in scored
        }

    def _rows(self, one: LocusTests, part: int) -> dict[str, Any]:
        scores, rows, found = self.scores[part], np.flatnonzero(one.part == part), one.changes
        loci, verdicts = one.locus[rows], np.full(len(rows), NOT_DETECTED, object)
        called = one.called[rows]
        verdicts[called] = [one.verdict(row, scores.sides) for row in rows[called]]
        members = np.full(len(rows), "", object)
        if scores.members is not None:
            members[:] = [",".join(f"{a}-{b}" for a, b in scores.stretches(at)) for at in loci]
        texts = {"kind": one.kind, "chrom": scores.bins.chrom, "condition": one.condition}
        return {
            **{name: np.full(len(rows), text, object) for name, text in texts.items()},
            "start": scores.bins.position(scores.starts[loci]),
            "end": scores.bins.position(scores.ends[loci]),
            "change": found.change[rows],
            "se": found.se[rows],
            "q": one.q[rows],
            "called": called,
            "verdict": verdicts,
            "p": one.p[rows],
            "total_change": found.after[rows] - found.before[rows],
            **{f"score_{name}": scores.values[at, loci] for at, name in enumerate(self.samples)},
            "members": members,
        }
