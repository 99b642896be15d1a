"""Pile-ups: the average map around loops, sites or boundaries, or over rescaled domains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from napari_hic.model.arrays import FloatArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import format_length
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parameters import Seed
from napari_hic.studies.averages.average import (
    SAME_READS,
    Average,
    Sums,
    balances_each,
    inverse_expected,
    listed,
    ratio,
)
from napari_hic.studies.averages.features import (
    NEAREST_DIAGONAL,
    SHORTEST_DOMAIN,
    Features,
    Kind,
    has_strands,
    kind_of,
    windows_of,
)
from napari_hic.studies.averages.held_out import METHOD, on_held_out_reads, origin_in, shares_reads
from napari_hic.studies.averages.windows import window_sums

RESCALED_SIZE = 90
_CORNER_SHARE = 0.6
_NEAREST_OFFSET = 3


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Pileup(Average):
    """Mean observed over expected around features, and at shifted places, for each map.

    `~Average.panels` has the pictures and the scores of all maps.

    Attributes
    ----------
    kind
        What was piled up: loops, sites, boundaries or (rescaled) domains.
    flank
        The bins on each side of the center. Domains have their own length there instead.
    stranded
        Whether the sites have strands, so that those on the minus strand were turned round.
    """

    kind: str
    flank: int
    stranded: bool

    _ALIKE: ClassVar[tuple[str, ...]] = (*Average._ALIKE, "kind", "flank", "stranded")

    @property
    def score(self) -> float:
        """That of the first panel. It is 1 where there is no structure."""
        return self.panels[0].score

    @property
    def control_score(self) -> float:
        """The first panel's score at shifted places."""
        return self.panels[0].control_score

    @property
    def asymmetry(self) -> float:
        """In the first panel, a site's contact downstream over that upstream. NaN for others."""
        is_of_sites = self.kind in ("sites", "boundaries")
        return _asymmetry(self.panels[0].values) if is_of_sites else np.nan

    @property
    def measure(self) -> str:
        if self.kind in ("loops", "domains"):
            return "enrichment"
        return "asymmetry" if self.stranded else "insulation"

    @property
    def averaged(self) -> str:
        return "stranded sites" if self.stranded else self.kind

    def score_of(self, totals: FloatArray, pixels: FloatArray) -> float:
        scores = {"loops": _loop_enrichment, "domains": _domain_enrichment}
        of_sites = _asymmetry if self.stranded else _insulation
        return scores.get(self.kind, of_sites)(ratio(totals, pixels))


@balances_each
@analysis(
    "Observed over expected contacts were piled up at the {kind}, and as a control at places "
    "shifted along the diagonal",
    findings=("held_out_reads",),
)
def pileup(
    contacts: ContactMap | Sequence[ContactMap],
    features: Features,
    *,
    flank: Annotated[int, Ge(3), Le(200)] = 10,
    kind: Kind | None = None,
    held_out: bool = True,
    seed: Seed = 0,
    names: Sequence[str] | None = None,
    conditions: Sequence[str] | None = None,
) -> Pileup:
    """Average the map around loops or sites, or over domains, beside a shifted control.

    Parameters
    ----------
    contacts
        A map, or a list of maps with the same bins, to show the same features in each.
    features
        Loops, domains, cores, or a file's loops, domains, peaks, motifs or genes.
    flank
        How many bins to show on each side of a loop, a site or a boundary.
    kind
        How to pile the features up. Unless it is set: loops as loops, domains and cores rescaled
        to one size as domains, and all others as sites. boundaries takes the ends of domains.
    held_out
        Features look too strong on the reads that called them. So where they were called on this
        map, call them again on half of its reads, and average the other half.
    seed
        The same seed splits the reads in the same way.
    names
        The name of each map.
    conditions
        The condition of each map. The replicates of a condition are pooled into one panel.

    Returns
    -------
    Pileup
        Its ``score`` is NaN if no feature could be used, and its ``summary`` then says why.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrA", bin_size=50_000)
    >>> found = hic.pileup(counts, hic.topdom(hic.normalize(counts)))
    >>> found.score > 1.2 > found.control_score
    True
    """
    maps, described = listed(contacts, names, conditions)
    kind = kind_of(features, kind)
    record(kind=kind)
    all_reads, held, caution = _sums(maps, features, kind, flank), None, ""
    origin = origin_in(features, maps)
    if origin is None:
        record(held_out=False)
        caution = SAME_READS * any(shares_reads(features, one) for one in maps)
    elif not held_out:
        caution = SAME_READS
    elif all_reads.used:

        def average(halves: list[ContactMap], judges: list[ContactMap]) -> Sums:
            try:
                called = origin.called_on(halves)
            except HicError:  # Half of the reads can be too few for a caller.
                return Sums(0 * all_reads.totals, 0 * all_reads.pixels, 0, 0)
            return _sums(judges, called, kind, flank)

        if not (caution := origin.obstacle(maps)):
            held = on_held_out_reads(maps, origin.maps, average, seed)
            record(held_out_reads=METHOD)
    if not all_reads.used:
        caution = _why_none(kind, int(all_reads.skipped), maps[0], flank)
    described |= {"kind": kind, "flank": flank, "stranded": has_strands(features, kind)}
    return Pileup(**described, all_reads=all_reads, held_out=held, caution=caution)


def _sums(maps: Sequence[ContactMap], features: Features, kind: Kind, flank: int) -> Sums:
    bins, rescale = maps[0].bins, kind == "domains"
    real, skipped = windows_of(features, kind, bins, flank)
    control = real.shifted(kind).inside(len(bins))
    size = RESCALED_SIZE if rescale else 2 * flank + 1
    sums = np.zeros((len(maps), 2, 2, size, size))
    for own, contacts in zip(sums, maps, strict=True):
        inverse = inverse_expected(contacts, NEAREST_DIAGONAL)
        own[:] = [window_sums(contacts, inverse, w, size, rescale=rescale) for w in (real, control)]
    if kind != "loops":
        sums = sums + sums.swapaxes(-1, -2)
    return Sums(sums[:, :, 0], sums[:, :, 1], len(real.rows), skipped)


def _why_none(kind: Kind, skipped: int, contacts: ContactMap, flank: int) -> str:
    bins = contacts.bins
    if not skipped:
        return f"There are no {kind} in {bins.region}."
    least = SHORTEST_DOMAIN if kind == "domains" else 2 * flank + NEAREST_DIAGONAL
    short = f"shorter than {format_length(least * bins.bin_size)} or "
    why = short * (kind in ("loops", "domains")) + "too near the map's ends"
    advice = "smaller bins" + " or a smaller flank" * (kind != "domains")
    return f"All {skipped:,} {kind} were skipped, being {why}; use {advice}."


def _loop_enrichment(values: FloatArray) -> float:
    """The center over the corner that is nearest the diagonal."""
    flank = len(values) // 2
    corner = round(_CORNER_SHARE * flank)
    return _contrast(values[flank, flank : flank + 1], values[-corner:, :corner])


def _domain_enrichment(values: FloatArray) -> float:
    """The domain's inside over its contact with the half domain on either side."""
    inside = values[30:60, 30:60][np.triu_indices(30, 1)]
    return _contrast(inside, np.stack((values[15:30, 30:45], values[45:60, 60:75])))


def _asymmetry(values: FloatArray) -> float:
    flank = len(values) // 2
    row = values[flank]
    return _contrast(row[flank + _NEAREST_OFFSET :], row[: flank - _NEAREST_OFFSET + 1])


def _insulation(values: FloatArray) -> float:
    """Contact within either side of the center over contact across it."""
    flank = len(values) // 2
    before, after = slice(flank), slice(flank + 1, None)
    return _contrast(
        np.stack((values[before, before], values[after, after])), values[before, after]
    )


def _contrast(above: FloatArray, below: FloatArray) -> float:
    means = [ratio(np.nansum(part), np.isfinite(part).sum()) for part in (above, below)]
    return float(ratio(*means))
