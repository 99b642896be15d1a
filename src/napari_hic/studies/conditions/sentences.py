"""What a comparison of conditions found, and its caveats, in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from napari_hic.model.region import list_names
from napari_hic.studies.conditions.comparison import LocusTests
from napari_hic.studies.conditions.loci import PLURALS, Kind, LocusScores, Untested

# Beyond counting, libraries of one culture differ by about 0.01 in log2, and cultures by more.
_COUNTING_NOISE_ALONE = 0.015
_NOTABLE_RATIO = 1.1
_NOTABLE_UNTESTED_SHARE = 0.1


def headline(
    conditions: Sequence[str],
    kinds: Sequence[Kind],
    comparisons: Sequence[LocusTests],
    untested: Sequence[Untested],
) -> str:
    """A line for each condition but the reference."""
    reference, *others = dict.fromkeys(conditions)
    tested = {(one.condition, one.kind): one for one in comparisons}
    lines = []
    for condition in others:
        are_candidates = conditions.count(reference) == conditions.count(condition) == 1
        said = [f"{condition} against {reference}{' (candidates)' if are_candidates else ''}:"]
        missing = defaultdict(list)
        for kind in kinds:
            if one := tested.get((condition, kind)):
                said.append(_finding(one))
            else:
                reasons = [own.reason for own in untested if own.kind == kind]
                reasons = reasons or ["there are too few of them, or too few reads"]
                missing[Counter(reasons).most_common(1)[0][0]].append(kind)
        said += [f"{_listed(own)} were not tested: {reason}." for reason, own in missing.items()]
        lines.append(" ".join(said))
    return "\n".join(lines)


def replicate_caveats(
    conditions: Sequence[str], comparisons: Sequence[LocusTests]
) -> Iterator[str]:
    """What the replicates, or their lack, mean for the calls."""
    reference, sizes = conditions[0], Counter(conditions)
    compared = list(dict.fromkeys(one.condition for one in comparisons))
    single = [name for name in compared if sizes[name] == 1]
    replicated = [name for name in compared if sizes[name] > 1]
    if sizes[reference] == 1:
        if single:
            yield (
                f"The changes in {_joined(single)} are candidates: no replicates, "
                "typical replicate noise assumed."
            )
        if replicated:
            yield _borrowing([reference], replicated)
    elif single:
        yield _borrowing(single, [reference])
    noisy = {one.condition for one in comparisons if one.changes.noise >= _COUNTING_NOISE_ALONE}
    quiet = [name for name in compared if name not in noisy]
    if quiet and (alike := [name for name in (reference, *quiet) if sizes[name] > 1]):
        yield (
            f"The replicates of {_joined(alike)} differ by counting noise alone. If they are "
            "technical replicates, ordinary variation between cultures is called too, so "
            "rank the changes by size or raise the minimum change."
        )
    if any(
        abs(np.log(one.ratio)) > np.log(_NOTABLE_RATIO) or one.ratio_p < 0.05 for one in comparisons
    ):
        yield (
            "A global change can be technical: batches of the same cells, or libraries with more "
            "random ligation, differ in this way too."
        )


def locus_caveats(
    scores: Sequence[LocusScores],
    comparisons: Sequence[LocusTests],
    untested: Sequence[Untested],
) -> Iterator[str]:
    """What was left out, and where A is not known from B."""
    if unoriented := [one.bins.chrom for one in scores if one.sides and one.sides[0] != "A"]:
        yield (
            f"On {list_names(unoriented)} it is unknown which compartment is A, so they are called "
            "positive and negative. A track such as gene density tells them apart."
        )
    tested = {one.kind for one in comparisons}
    left_out: dict[tuple[str, Kind], list[str]] = defaultdict(list)
    for kind, chrom, reason in untested:
        if kind in tested:
            left_out[reason, kind].append(chrom)
    alike = defaultdict(list)
    for (reason, kind), chroms in left_out.items():
        alike[reason, list_names(chroms)].append(kind)
    for (reason, where), kinds in alike.items():
        yield f"{_listed(kinds)} were not tested on {where}: {reason}."
    for one in comparisons:
        loci = sum(int(own.wanted.sum()) for own in scores if own.kind == one.kind)
        if (share := one.too_few_reads / max(loci, 1)) > _NOTABLE_UNTESTED_SHARE:
            yield (
                f"In {one.condition}, {share:.0%} of the {one.kind} scores have too few reads to "
                "be tested. Larger bins would test more."
            )


def _finding(one: LocusTests) -> str:
    p = "" if np.isnan(one.ratio_p) else f" ({_p_text(one.ratio_p)})"
    strength = f"{PLURALS[one.kind].capitalize()} are {one.ratio:.2f} times as strong{p}"
    beyond = " beyond that"
    if np.isnan(one.ratio):
        strength, beyond = f"{PLURALS[one.kind].capitalize()} hardly stand out from the noise", ""
    tested = f"{len(one.called):,}" + (" bins" if one.kind == "compartment" else "")
    if not len(one.called):
        return f"{strength}; none could be tested alone."
    if not one.called.any():
        return f"{strength}; no change{beyond} was detected among {tested}."
    return f"{strength}; {one.called.sum():,} of {tested} changed{beyond}."


def _p_text(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.{1 if p < 0.01 else 2}g}"


def _borrowing(single: Sequence[str], replicated: Sequence[str]) -> str:
    lack = "has one sample, so its" if len(single) == 1 else "have one sample each, so their"
    return f"{_joined(single)} {lack} noise is borrowed from {_joined(replicated)}."


def _listed(kinds: Sequence[Kind]) -> str:
    return _joined([PLURALS[kind] for kind in kinds]).capitalize()


def _joined(words: Sequence[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
