"""Calling features again on half of a map's reads, so that the other half can judge them.

The features' history tells which map they were called on, and how. A balanced map keeps its
weights, so its counts can be had back from it.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from napari_hic.matrix.normalize import apply_weights, normalize
from napari_hic.matrix.poisson import heads_among
from napari_hic.matrix.symmetric import scaled, with_values
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.history import PART, History, Result
from napari_hic.model.region import match_chrom, parse_length
from napari_hic.model.runtime.analysis import DESCRIPTIONS
from napari_hic.model.runtime.parallel import random_stream
from napari_hic.studies.averages.average import SAME_READS, Sums
from napari_hic.studies.running.workflow import found_at

METHOD = (
    "the reads were split at random into halves, the call was repeated on each half and "
    "averaged over the other, and the two averages were pooled"
)
NO_COUNTS = f"{SAME_READS} Only a map of read counts can be split to avoid that."

_BALANCING = ("normalize", "apply_weights")
_READING = ("read", "open_cells", "MapSource.read")
_NO_HISTORY = Result().history


@dataclass(frozen=True)
class Origin:
    """How features came from a map's own reads.

    Attributes
    ----------
    source
        The step of their history that gave the reads, and ``bins`` the bins that it gave them in.
    steps
        Each later step, with the name of its argument that takes the result of the one before.
    maps
        The numbers of the maps that hold those reads.
    is_sum
        Whether those maps were added up for the call. If not, each has all of the reads.
    """

    source: History
    bins: Bins
    steps: tuple[tuple[History, str], ...]
    maps: tuple[int, ...]
    is_sum: bool

    def obstacle(self, maps: Sequence[ContactMap]) -> str:
        """A caution that says why the call cannot be repeated on half of the reads, if so."""
        if not all(has_counts(maps[at]) for at in self.maps):
            return NO_COUNTS
        if not fits_into(self.bins, maps[0].bins):
            return f"{SAME_READS} To hold reads out, give the map of {self.bins}."
        if any(step.function == "edit_domains" for step, _ in self.steps):
            return f"{SAME_READS} Edits by hand cannot be repeated on half of the reads."
        if not all(_function_of(step) for step, _ in self.steps):
            return f"{SAME_READS} Their call cannot be repeated on half of the reads."
        return ""

    def called_on(self, halves: Sequence[ContactMap]) -> Any:
        """The features that the same steps find in half of the counts of its maps."""
        found: Any = _in_bins(_added(halves) if self.is_sum else halves[0], self.bins)
        if self.source.function in _BALANCING or "weights" in self.source.parameters:
            found = normalize(found)
        for step, argument in self.steps:
            settings = dict(step.parameters)
            if step.function == "louvain":
                settings["check"] = False  # It is slow, and changes no community.
            elif step.function == "cores":  # A peak's number means nothing in another landscape.
                settings["cluster"] = found.largest_cluster
            function = _function_of(step)
            assert function is not None
            found = function(**{argument: found}, **settings)
        return found


def origin_in(features: Result, maps: Sequence[ContactMap]) -> Origin | None:
    """None unless the features come from the reads of one of the maps, or of a sum of them."""
    reads = [_unbalanced(one.history) for one in maps]

    def holding(step: History) -> tuple[int, ...]:
        return tuple(
            at
            for at, one in enumerate(maps)
            if _same_reads(step, reads[at]) or (step is one.history and step.function)
        )

    def search(step: History, later: tuple[tuple[History, str], ...]) -> Origin | None:
        whole = holding(step)
        if own := whole or _summands(step, reads):
            bins = bins_read(step) or maps[0].bins
            if not match_chrom(bins.chrom, [maps[0].chrom]):
                return None
            # A map that was balanced in its own way is found at a later step than its twin.
            twins = {*own, *holding(_unbalanced(step))}
            return Origin(step, bins, later, tuple(sorted(twins)), is_sum=not whole)
        found = (search(one, ((step, name), *later)) for name, one in _inputs(step))
        return next(filter(None, found), None)

    return search(features.history, ())


def shares_reads(features: Result, contacts: ContactMap) -> bool:
    """Whether the map, such as a smoothed or thinned one, came from reads that called them."""
    theirs, ours = list(features.history.steps()), list(contacts.history.steps())
    if any(step.function == "remaining_reads" for step in theirs + ours):
        return False
    files = [step for step in theirs if step.function in (*_READING, "ContactMap.from_matrix")]
    cells = [[s.parameters for s in own if "CellStack" in s.function] for own in (theirs, ours)]
    is_other_cell = all(cells) and cells[0] != cells[1]
    pairs = [(one, other) for one in files for other in ours]
    if not any(cells) and any(_is_among(*pair) or _is_among(*pair[::-1]) for pair in pairs):
        return True
    return not is_other_cell and any(_same_reads(*pair) for pair in pairs)


def bins_read(history: History) -> Bins | None:
    """The bins in which the map behind a result was read, if it was."""
    for step in reversed(list(history.steps())):
        if step.function in _READING:
            chrom, _, span = step.parameters["region"].rpartition(":")
            start, end = map(parse_length, span.split("-"))
            return Bins(chrom, start, end, step.parameters["bin_size"])
    return None


def fits_into(coarse: Bins, fine: Bins) -> bool:
    """Whether each of the ``coarse`` bins is a sum of ``fine`` ones."""
    return bool(np.isin(coarse.edges[:-1], fine.edges[:-1]).all()) and coarse.end <= fine.end


def has_counts(contacts: ContactMap) -> bool:
    return contacts.kind == "balanced" and contacts.from_counts and contacts.weights is not None


def on_held_out_reads(
    maps: Sequence[ContactMap],
    split: Sequence[int],
    average: Callable[[list[ContactMap], list[ContactMap]], Sums],
    seed: int,
) -> Sums:
    """The mean of ``average(to call on, to average)`` over the two ways round.

    The maps whose numbers are in ``split`` give one half of their counts to call on, and the other
    half, balanced, to average. The other maps are averaged whole, at the very same features.
    """
    halves = {at: _halves(maps[at], random_stream(seed, at)) for at in split}

    def one_way(side: int) -> Sums:
        judges = [
            weighted_like(halves[at][1 - side], one) if at in halves else one
            for at, one in enumerate(maps)
        ]
        return average([pair[side] for pair in halves.values()], judges)

    return (one_way(0) + one_way(1)).halved()


def weighted_like(counts: ContactMap, balanced: ContactMap) -> ContactMap:
    assert balanced.weights is not None
    return apply_weights(counts, balanced.weights)


def _halves(balanced: ContactMap, random: np.random.Generator) -> list[ContactMap]:
    """Its reads, but for those of masked bins, each in one of two maps."""
    assert balanced.weights is not None
    counts = np.rint(scaled(balanced.upper, np.nan_to_num(1 / balanced.weights)).data)
    taken = heads_among(counts, random)
    uppers = (with_values(balanced.upper, half) for half in (taken, counts - taken))
    return [ContactMap(balanced.bins, one, balanced.mask, reach=balanced.reach) for one in uppers]


def _added(maps: Sequence[ContactMap]) -> ContactMap:
    upper = sum((one.upper for one in maps[1:]), maps[0].upper)
    missing = ~np.any([one.valid for one in maps], axis=0)
    return replace(ContactMap.from_upper(maps[0].bins, upper, missing), reach=maps[0].reach)


def _in_bins(counts: ContactMap, bins: Bins) -> ContactMap:
    if np.array_equal(bins.edges, counts.bins.edges):
        return counts
    targets = bins.index(counts.bins.edges[:-1])
    inside = np.flatnonzero((targets >= 0) & (counts.bins.edges[:-1] < bins.end))
    shape = len(counts), len(bins)
    adding = sparse.csr_array((np.ones(len(inside)), (inside, targets[inside])), shape)
    summed = ContactMap.from_upper(bins, sparse.csr_array(adding.T @ counts.upper @ adding))
    factor = bins.bin_size // counts.bins.bin_size
    return replace(summed, reach=counts.reach and max(counts.reach // factor, 1))


def _function_of(step: History) -> Callable[..., Any] | None:
    """What repeats a step. A history from a file may name nothing but an analysis."""
    if step.function == PART:
        return lambda self, name: getattr(self, name)
    if step.function == "Ensemble.partition":
        return lambda self, run: self.partition(run)
    if step.function == "apply_weights":
        return normalize
    try:
        function: Callable[..., Any] = found_at(step.function)
    except (AttributeError, ImportError, ValueError):
        return None
    return function if step.function in DESCRIPTIONS else None


def _inputs(step: History) -> Iterator[tuple[str, History]]:
    """Those that are single results. A call on several maps cannot be repeated on one."""
    return ((name, given) for name, given in step.inputs.items() if isinstance(given, History))


def _unbalanced(step: History) -> History:
    return _unbalanced(next(_inputs(step))[1]) if step.function in _BALANCING else step


def _naming(step: History) -> object:
    """What decides its reads, as the region, bin size and stored weights do not."""
    if step.function in ("", "ContactMap.from_matrix"):  # No setting tells two arrays apart.
        return object() if step is _NO_HISTORY else step
    if step.function not in _READING:
        return step.function, step.parameters
    return _files(step), step.parameters.get("cell")


def _files(step: History) -> list[str]:
    """Those that the step itself reads, whichever links or ``..`` led to them."""
    if step.function not in _READING:
        return []
    paths = step.parameters.get("paths") or [step.parameters.get("path", "")]
    return [os.path.realpath(re.sub(r"::/?resolutions/\d+$", "", one)) for one in paths]


def _is_among(reading: History, stack: History) -> bool:
    return stack.function == "open_cells" and bool({*_files(reading)} & {*_files(stack)})


def _summands(step: History, reads: Sequence[History]) -> tuple[int, ...]:
    """If the step adds up whole files that are all among the ``reads``, their numbers there."""
    stack = step.inputs.get("cells")
    if step.function != "composite" or not isinstance(stack, History):
        return ()
    whole = {
        _files(one)[0]: at
        for at, one in enumerate(reads)
        if one.function == "read" and not one.parameters.get("cell")
    }
    paths = _files(stack)
    return tuple(whole[path] for path in paths) if whole.keys() >= {*paths} else ()


def _same_reads(first: History, second: History) -> bool:
    if first.function != second.function:
        return False
    return [*map(_naming, first.steps())] == [*map(_naming, second.steps())]
