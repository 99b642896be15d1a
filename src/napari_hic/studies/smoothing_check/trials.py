"""The plans of a smoothing assessment: what each draw scores, and against what."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from napari_hic.matrix.symmetric import row_sums
from napari_hic.matrix.thinning import require_counts, split_reads, subsample
from napari_hic.model.arrays import BoolArray
from napari_hic.model.cell_stack import CellStack
from napari_hic.model.contacts import ContactMap, Kind
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import History
from napari_hic.model.region import format_length
from napari_hic.model.runtime.parallel import derived_seed, random_stream
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.studies.simulation.result import Simulation
from napari_hic.studies.simulation.simulators import simulate_again
from napari_hic.studies.single_cells.composites import composite

_USUAL_DRAWS = 20
_MOST_CELLS_BY_DEFAULT = 100
# A split in halves gives the scored map the most reads that leave as good a reference.
_SPLIT_FRACTION = 0.5
_FRACTION_WITH_REFERENCE = 0.8


class Trial(NamedTuple):
    """One draw's map, and the true domains or the map whose domains stand for them."""

    sample: ContactMap
    reference: ContactMap | Domains
    cell: str = ""


@dataclass(frozen=True)
class TrialPlan:
    """``make(draw, window, seed)`` makes a trial. ``comparison`` says it in words."""

    make: Callable[[int, slice, int], Trial]
    comparison: str
    fraction: float
    draws: int
    windows: list[slice]
    seed: int

    def trial(self, draw: int) -> Trial:
        seed = derived_seed(self.seed, draw)
        return self.make(draw, self.windows[draw % len(self.windows)], seed)


def choose_plan(
    data: ContactMap | Simulation | CellStack,
    reference: ContactMap | Domains | None,
    *,
    fair: bool,
    fraction: float | None,
    draws: int | None,
    max_bins: int,
    seed: int,
) -> TrialPlan:
    """The plan that suits the data, with what was left as None filled in."""
    if reference is not None and not isinstance(data, ContactMap):
        raise HicError("A simulation or a stack of cells is its own reference; give no other.")
    if isinstance(data, CellStack):
        whole = composite(data)
    else:
        whole = data.contacts if isinstance(data, Simulation) else data
    windows = _windows(whole, max_bins, seed)
    count = draws or _USUAL_DRAWS
    if isinstance(data, CellStack):
        if len(data) < 2:
            raise HicError("Scoring a cell against a composite needs at least two cells.")
        fraction, count = fraction or 1, min(draws or _MOST_CELLS_BY_DEFAULT, len(data))
        chosen = np.sort(random_stream(seed).choice(len(data), count, replace=False))
        make = partial(_cell_trial, data, chosen.tolist(), whole, fair, fraction)
        scored = "single cells"
        against = "the composite of " + ("the other cells" if fair else "all cells")
    elif isinstance(data, Simulation):
        fraction = fraction or 1
        make = partial(_simulated_trial, data, fair, fraction)
        scored, against = "simulated maps", "their true domains"
    elif fair and reference is None:
        fraction = fraction or _SPLIT_FRACTION
        if fraction == 1:
            raise HicError("fraction should be below 1, to leave some reads to score against.")
        make = partial(_split_trial, data, fraction)
        scored, against = "the map", "the other reads"
    else:
        if reference is not None and reference.bins != data.bins:
            raise HicError(f"The reference covers {reference.bins}, but the map {data.bins}.")
        fraction = fraction or (_SPLIT_FRACTION if reference is None else _FRACTION_WITH_REFERENCE)
        count = count if fraction < 1 else min(count, len(windows))
        make = partial(_fixed_trial, data, data if reference is None else reference, fair, fraction)
        scored, against = "the map", "all its reads" if reference is None else "the reference"
    if fraction < 1:
        require_counts(whole, "Checking smoothing on a part of the reads")
        scored = f"{100 * fraction:.3g}% of the reads of {scored}"
    comparison = f"{scored} against {against}"
    if max_bins < len(whole):
        comparison += f", in windows of {format_length(max_bins * whole.bins.bin_size)}"
    return TrialPlan(make, comparison, fraction, count, windows, seed)


def without_domains(contacts: ContactMap, rng: np.random.Generator) -> ContactMap:
    """A control with the same total at every distance, spread at random over the covered bins.

    Reads are dealt out one by one. Values that are not counts are shuffled instead.
    """
    covered, dense = _covered(contacts), contacts.to_dense()
    for distance in range(len(covered)):
        check_cancelled()
        rows = np.flatnonzero(covered[: len(covered) - distance] & covered[distance:])
        values = dense[rows, rows + distance]
        if not values.any():
            continue
        if contacts.kind == "counts":
            evenly = np.full(len(rows), 1 / len(rows))
            dense[rows, rows + distance] = rng.multinomial(int(values.sum()), evenly)
        else:
            dense[rows, rows + distance] = rng.permutation(values)
    return contacts.with_dense(dense, contacts.kind).with_history(History())


def _split_trial(counts: ContactMap, fraction: float, _: int, window: slice, seed: int) -> Trial:
    return Trial(*split_reads(_crop(counts, window), fraction=fraction, seed=seed))


def _fixed_trial(
    contacts: ContactMap,
    reference: ContactMap | Domains,
    fair: bool,
    fraction: float,
    _: int,
    window: slice,
    seed: int,
) -> Trial:
    sample = _crop(contacts, window)
    if fraction < 1:
        method: Literal["binomial", "multinomial"] = "binomial" if fair else "multinomial"
        sample = subsample(sample, fraction=fraction, method=method, seed=seed)
    if isinstance(reference, Domains):
        return Trial(sample, _crop_domains(reference, window))
    return Trial(sample, _crop(reference, window))


def _simulated_trial(
    first: Simulation, fair: bool, fraction: float, draw: int, window: slice, seed: int
) -> Trial:
    simulation = simulate_again(first, seed) if draw else first
    contacts, truth = simulation.contacts, simulation.domains
    return _fixed_trial(contacts, truth, fair, fraction, draw, window, seed + 1)


def _cell_trial(
    cells: CellStack,
    chosen: list[int],
    whole: ContactMap,
    fair: bool,
    fraction: float,
    draw: int,
    window: slice,
    seed: int,
) -> Trial:
    name = cells.names[chosen[draw]]
    cell = cells[name]
    if fair:
        whole = replace(whole, upper=(whole.upper - cell.upper).maximum(0), history=History())
    return _fixed_trial(cell, whole, fair, fraction, draw, window, seed)._replace(cell=name)


def _covered(contacts: ContactMap) -> BoolArray:
    return np.asarray(row_sums(contacts.upper) > 0)


def _windows(contacts: ContactMap, max_bins: int, seed: int) -> list[slice]:
    """Windows that cover the map, in random order, without those that lie mostly in gaps."""
    covered = _covered(contacts)
    if not covered.any():
        raise HicError(f"The map of {contacts.bins} has no contacts.")
    size = min(max_bins, len(covered))
    starts = np.linspace(0, len(covered) - size, -(-len(covered) // size)).astype(int)
    filled = np.array([covered[start : start + size].sum() for start in starts])
    kept = random_stream(seed).permutation(starts[filled >= filled.max() / 2])
    return [slice(start, start + size) for start in kept.tolist()]


def _crop(contacts: ContactMap, window: slice) -> ContactMap:
    if window == slice(0, len(contacts)):
        return contacts
    upper = sparse.csr_array(contacts.upper[window, window])
    # A part of a balanced map is not balanced.
    kind: Kind = "counts" if contacts.kind == "counts" else "stored"
    return ContactMap(
        contacts.bins[window], upper, contacts.mask[window], kind, None, contacts.reach
    )


def _crop_domains(domains: Domains, window: slice) -> Domains:
    bins = domains.bins[window]
    if bins == domains.bins:
        return domains
    starts, ends = np.clip(np.array([domains.starts, domains.ends]) - window.start, 0, len(bins))
    return Domains(bins, starts[starts < ends], ends[starts < ends], domains.valid[window])
