"""What pile-ups and saddles share: sums that can be pooled, and the panels that they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce, wraps
from operator import add
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np

from napari_hic.matrix.correlation import same_bins
from napari_hic.matrix.decay import mean_by_distance
from napari_hic.matrix.normalize import balances_first
from napari_hic.model.arrays import FloatArray, ratio_or_zero
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.region import list_names
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.tables import table

if TYPE_CHECKING:
    import pandas as pd


REAL, CONTROL = 0, 1


@dataclass(frozen=True, eq=False)
class Sums:
    """Observed over expected, added up over features.

    Attributes
    ----------
    totals, pixels
        Maps × (real, control) × rows × columns: the sum of the values, and how many there were.
    used, skipped
        How many features (for a saddle, bins) went in, and how many did not. For held-out reads,
        the mean of the two halves.
    """

    totals: FloatArray
    pixels: FloatArray
    used: float
    skipped: float

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*map(add, vars(self).values(), vars(other).values()))

    def halved(self) -> "Sums":
        return Sums(*(value / 2 for value in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Panel:
    """The average of one map, or of the replicates of one condition.

    Attributes
    ----------
    values, control
        Mean observed over expected at the features and at shifted places; NaN where unknown.
    replicates
        For a condition with several maps, each one's name and own score.
    """

    name: str
    values: FloatArray
    control: FloatArray
    score: float
    control_score: float
    replicates: tuple[tuple[str, float], ...]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Average(Result):
    """Base of `Pileup` and `Saddle`.

    Attributes
    ----------
    chroms, bin_size
        The chromosomes that were averaged, and the bin size in base pairs.
    names, conditions
        Those of each map. A map without a condition has a panel of its own.
    all_reads
        The sums over the features as they were given, on all reads.
    held_out
        Where the features were called on these reads: the sums over features that were called
        again on one half of the reads, on the other half. Otherwise None.
    caution
        Why the result is empty or too strong, if it is.
    """

    chroms: tuple[str, ...]
    bin_size: int
    names: tuple[str, ...]
    conditions: tuple[str, ...]
    all_reads: Sums
    held_out: Sums | None = None
    caution: str = ""

    _ALIKE: ClassVar[tuple[str, ...]] = ("bin_size", "names", "conditions")
    """The fields in which results must agree to be pooled."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {list_names(self.chroms)}: {self.summary}>"

    @property
    def chrom(self) -> str:
        return self.chroms[0] if len(self.chroms) == 1 else ""

    @property
    def measure(self) -> str:
        """What the score is called."""
        raise NotImplementedError

    @property
    def averaged(self) -> str:
        """What was averaged, in the plural."""
        raise NotImplementedError

    def score_of(self, totals: FloatArray, pixels: FloatArray) -> float:
        raise NotImplementedError

    @property
    def sums(self) -> Sums:
        """Those to trust: from held-out reads, where there is need of them."""
        return self.held_out or self.all_reads

    @property
    def panels(self) -> list[Panel]:
        """One for each condition, and for each map that has none."""
        return [self._panel(maps) for maps in self._groups()]

    @property
    def on_same_reads(self) -> Self:
        """The same without holding out reads: the features as they were given, on all reads."""
        return replace(self, held_out=None, caution=SAME_READS) if self.held_out else self

    @property
    def summary(self) -> str:
        if not self.all_reads.used:
            return self.caution or f"There are no {self.averaged} to average."
        if self.held_out is None:
            return f"{self._scores()}, from {self._counts()}. {self.caution}".rstrip()
        same = self.on_same_reads
        second = f"On all reads, which called the features: {same._scores(brief=True)}"
        first = f"{self._scores()} on held-out reads, from {self._counts()} per half"
        if not self.held_out.used:
            first = f"Half of the reads give no {self.averaged}, so there is no held-out score"
        return f"{first}. {second}, from {same._counts()}. {self.caution}".rstrip()

    def to_frame(self) -> "pd.DataFrame":
        """panel, map, reads (held out or all), measure, score, control, used and skipped.

        A row for each panel, with an empty map if it pools several, and one for each of those.
        """
        rows = []
        for one in (self, self.on_same_reads) if self.held_out else (self,):
            for maps in self._groups():
                own = [(self.names[at], one._panel([at])) for at in maps]
                parts = [("", one._panel(maps))] * (len(maps) > 1) + own
                rows += [
                    {"panel": part.name, "map": name}
                    | {"reads": "held out" if one.held_out else "all", "measure": self.measure}
                    | {"score": part.score, "control": part.control_score}
                    | {"used": one.sums.used, "skipped": one.sums.skipped}
                    for name, part in parts
                ]
        return table(**{column: [row[column] for row in rows] for column in rows[0]})

    def pooled_with(self, other: Self) -> Self:
        """With the sums of another chromosome added."""
        if type(other) is not type(self) or any(
            getattr(self, name) != getattr(other, name) for name in self._ALIKE
        ):
            raise HicError("Only averages of one kind, bin size and list of maps can be pooled.")
        is_held_out = self.held_out or other.held_out
        cautions = [one.caution for one in (self, other) if one.all_reads.used]
        return replace(
            self,
            chroms=tuple(dict.fromkeys(self.chroms + other.chroms)),
            all_reads=self.all_reads + other.all_reads,
            held_out=self.sums + other.sums if is_held_out else None,
            caution=max(cautions, key=len, default=""),
        )

    def _groups(self) -> list[list[int]]:
        groups: dict[str | int, list[int]] = {}
        for at, condition in enumerate(self.conditions):
            groups.setdefault(condition or at, []).append(at)
        return list(groups.values())

    def _panel(self, maps: list[int]) -> Panel:
        sums = self.sums
        totals, pixels = sums.totals[maps].sum(axis=0), sums.pixels[maps].sum(axis=0)
        own = [self.score_of(sums.totals[at, REAL], sums.pixels[at, REAL]) for at in maps]
        return Panel(
            self.conditions[maps[0]] or self.names[maps[0]],
            ratio(totals[REAL], pixels[REAL]),
            ratio(totals[CONTROL], pixels[CONTROL]),
            self.score_of(totals[REAL], pixels[REAL]),
            self.score_of(totals[CONTROL], pixels[CONTROL]),
            tuple(zip([self.names[at] for at in maps], own, strict=True)) if maps[1:] else (),
        )

    def _scores(self, *, brief: bool = False) -> str:
        def told(panel: Panel) -> str:
            own = ", ".join(score_text(score) for _, score in panel.replicates)
            more = f"replicates {own}; " * bool(own) + f"control {score_text(panel.control_score)}"
            where = f" in {panel.name}" * (len(self.names) > 1)
            return score_text(panel.score) + where + ("" if brief else f" ({more})")

        scores = ", ".join(map(told, self.panels))
        return scores if brief else f"{self.measure.capitalize()} {scores}"

    def _counts(self) -> str:
        used, skipped = np.ceil([self.sums.used, self.sums.skipped])
        return f"{used:,.0f} {self.averaged}" + f" ({skipped:,.0f} skipped)" * bool(skipped)


SAME_READS = "These reads also called the features, which makes them look too strong."


@analysis("The sums and the numbers of pixels were pooled over chromosomes")
def pool_averages(parts: Sequence[Average]) -> Average:
    """Pool the pile-ups, or the saddles, of several chromosomes into one.

    Parameters
    ----------
    parts
        One for each chromosome, all made with the same maps and settings.

    Returns
    -------
    Average
        A `Pileup` or a `Saddle`, in which every feature counts alike.

    Examples
    --------
    >>> maps = [hic.read(hic.sample_path(), region=c, bin_size=250_000) for c in ("chrA", "chrB")]
    >>> hic.pool_averages([hic.saddle(one) for one in maps]).chroms
    ('chrA', 'chrB')
    """
    if isinstance(parts, Average) or not parts:
        raise HicError("Give a list of one or more pile-ups or saddles to pool.")
    return reduce(lambda first, second: first.pooled_with(second), parts)


def balances_each[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `balances_first`, for an analysis that takes one map or a list of them."""
    balanced: Callable[[Any], Any] = balances_first(lambda contacts: contacts)

    @wraps(function)
    def balancing(contacts: Any = (), *args: Any, **kwargs: Any) -> Any:
        is_list = isinstance(contacts, list | tuple)
        return function(
            [*map(balanced, contacts)] if is_list else balanced(contacts), *args, **kwargs
        )

    return cast(Function, balancing)


def listed(
    contacts: ContactMap | Sequence[ContactMap],
    names: Sequence[str] | None,
    conditions: Sequence[str] | None,
) -> tuple[list[ContactMap], dict[str, Any]]:
    """The maps, and the fields of an `Average` that describe them."""
    maps = [contacts] if isinstance(contacts, ContactMap) else list(contacts)
    if not maps:
        raise HicError("Give at least one map.")
    bins = maps[0].bins
    for other in maps[1:]:
        if not same_bins(other.bins, bins):
            raise HicError(f"The maps must share their bins, but are of {bins} and {other.bins}.")
    names = names or [f"Map {number + 1}" for number in range(len(maps))]
    conditions = conditions or [""] * len(maps)
    if not len(names) == len(conditions) == len(maps):
        raise HicError(f"names and conditions need one entry for each of the {len(maps)} maps.")
    place = {"chroms": (bins.chrom,), "bin_size": bins.bin_size}
    return maps, place | {"names": tuple(names), "conditions": tuple(conditions)}


def inverse_expected(contacts: ContactMap, nearest: int) -> FloatArray:
    """Per distance, 1 over the mean contact; 0 below ``nearest``, and where that mean is 0."""
    means = mean_by_distance(contacts)
    means[:nearest], means[contacts.reach or len(means) :] = 0, 0
    return ratio_or_zero(1, means)


def ratio(above: Any, below: Any) -> FloatArray:
    """NaN where the divisor is not positive."""
    quotient = np.full(np.shape(above), np.nan)
    np.divide(above, below, out=quotient, where=np.greater(below, 0))
    return quotient


def score_text(score: float) -> str:
    return f"{score:.2f}" if np.isfinite(score) else "unknown"
