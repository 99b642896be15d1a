"""A simulated chromosome that looks like real Hi-C.

Each cell is a Poisson count whose mean is the product of a power law, both bins' coverage, their
compartments' affinity and the strengths of the domains that hold both. Loops are added on top.
"""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Ge, Le
from scipy import sparse

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray, kernel
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.partition import Partition
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import random_stream
from napari_hic.model.runtime.parameters import Length, Seed
from napari_hic.model.runtime.progress import report
from napari_hic.studies.simulation.result import SIMULATED_CHROM, Simulation, power_law

_DOMAIN_BP = 1_000_000
_SUBDOMAIN_BP = 350_000
_LOOP_RADIUS_BP = 20_000
_CENTROMERE_AT = 0.37
_CENTROMERE_BP = 3_000_000
_COMPARTMENT_AFFINITY = 0.5
_PILOT_CONTACTS = 1e6
_PIXELS_PER_CHUNK = 500_000
_BYTES_PER_PIXEL = 40
_BYTES_PER_BIN = 200


@dataclass(frozen=True, eq=False)
class SimulatedChromosome(Simulation):
    """A `Simulation` with the rest of its truth.

    Attributes
    ----------
    subdomains
        The smaller domains nested in ``domains``.
    loops
        The domains and subdomains whose two ends are joined by a loop.
    compartments
        0 for A, 1 for B and −1 in the centromere.
    """

    subdomains: Domains
    loops: Domains
    compartments: Partition


class _Model(NamedTuple):
    """Per bin: where its subdomain, domain and chromosome end, and the boost up to each end."""

    decay: FloatArray
    coverage: FloatArray
    activity: FloatArray
    ends: IntArray
    boosts: FloatArray


@analysis("A chromosome with compartments, domains and loops was simulated")
def simulate_chromosome(
    *,
    length: Annotated[Length, Le(10**10)] = 40_000_000,
    bin_size: Length = 50_000,
    contacts: Annotated[int, Ge(1), Le(10**12)] = 2_000_000,
    decay: Annotated[float, Ge(0), Le(3)] = 0.85,
    chrom: str = SIMULATED_CHROM,
    seed: Seed = 0,
) -> SimulatedChromosome:
    """Simulate a chromosome with compartments, nested TADs, loops, a centromere and bias.

    Time and memory follow the number of non-zero pixels. One seed and length give the same
    structure at every bin size and depth.

    Parameters
    ----------
    length
        The length of the chromosome.
    bin_size
        The size of one bin of the map.
    contacts
        About how many contacts (read pairs) the map holds.
    decay
        How fast contact falls with distance: the exponent of the power law. The domains steepen
        it, to about 1 at the default.
    chrom
        The name of the chromosome.
    seed
        The same seed gives the same map.

    Returns
    -------
    SimulatedChromosome
        The map, and its true domains, loops and compartments.

    Examples
    --------
    >>> made = hic.simulate_chromosome(length=20_000_000, bin_size=100_000, contacts=100_000)
    >>> len(made.contacts)
    200
    """
    bins = Bins(chrom, 0, length, bin_size)
    require_memory(_BYTES_PER_BIN * len(bins), "A simulation", bins, growth=1)
    layout = _Layout.draw(length, random_stream(seed, 0))
    valid = np.ones(len(bins), bool)
    valid[slice(*bins.nearest_edge(layout.centromere))] = False
    model = layout.model(bins, valid, decay, random_stream(seed, 1))

    # The sum of all the means would take every cell, so a small draw measures it.
    rng = random_stream(seed, 2)
    scale = _PILOT_CONTACTS / float(model.decay @ np.arange(len(bins), 0, -1))
    pilot = _draw_map(bins, model, layout, scale, rng).sum()
    upper = _draw_map(bins, model, layout, scale * contacts / max(pilot, 1), rng)

    loops = np.unique(bins.nearest_edge(layout.loops), axis=0)
    loops = loops[loops[:, 0] < loops[:, 1]]
    return SimulatedChromosome(
        ContactMap.from_upper(bins, upper),
        Domains.between(bins, bins.nearest_edge(layout.domain_edges), valid),
        Domains.between(bins, bins.nearest_edge(layout.subdomain_edges), valid),
        Domains(bins, loops[:, 0], loops[:, 1], valid),
        Partition(bins, np.where(valid, model.activity < 0, -1)),
    )


@dataclass(frozen=True)
class _Layout:
    """The structure of a chromosome in base pairs. Activity is positive in compartment A."""

    centromere: IntArray
    domain_edges: IntArray
    subdomain_edges: IntArray
    domain_boosts: FloatArray
    subdomain_boosts: FloatArray
    activity: FloatArray
    loops: IntArray

    @classmethod
    def draw(cls, length: int, rng: np.random.Generator) -> "_Layout":
        gap = np.array([0, min(_CENTROMERE_BP, length // 25)]) + int(_CENTROMERE_AT * length)
        arms = np.array([[0, gap[0]], [gap[1], length]])
        domains = _divide(arms, _DOMAIN_BP, rng)
        subdomains = _divide(domains, _SUBDOMAIN_BP, rng)
        domain_edges, subdomain_edges = np.unique(domains), np.unique(subdomains)
        count = len(domain_edges) - 1
        side = (-1) ** np.cumsum(rng.random(count) < 0.35)
        looped = [spans[rng.random(len(spans)) < 0.45] for spans in (domains, subdomains)]
        return cls(
            gap,
            domain_edges,
            subdomain_edges,
            domain_boosts=rng.uniform(1.7, 2.5, count),
            subdomain_boosts=rng.uniform(1.15, 1.5, len(subdomain_edges) - 1),
            activity=side * rng.uniform(0.7, 1, count),
            loops=np.concatenate(looped),
        )

    def model(self, bins: Bins, valid: BoolArray, decay: float, rng: np.random.Generator) -> _Model:
        size = len(bins)

        def holder(edges_bp: IntArray) -> tuple[IntArray, IntArray]:
            ends = bins.nearest_edge(edges_bp[1:])
            index = np.searchsorted(ends, np.arange(size), side="right")
            return index, ends[index]

        domain, domain_end = holder(self.domain_edges)
        subdomain, subdomain_end = holder(self.subdomain_edges)
        boost = self.domain_boosts[domain]
        coverage = np.exp(rng.normal(0, 0.15, size).clip(-0.35, 0.35))
        coverage *= np.where(rng.random(size) < 0.01, rng.uniform(0.02, 0.4, size), 1)
        return _Model(
            power_law(size, decay, diagonal=0.4),
            coverage * valid,
            self.activity[domain],
            np.column_stack([subdomain_end, domain_end, np.full(size, size)]),
            np.column_stack([boost * self.subdomain_boosts[subdomain], boost, np.ones(size)]),
        )


def _divide(spans: IntArray, typical_bp: int, rng: np.random.Generator) -> IntArray:
    """Cut each (start, end) into pieces of about the typical size."""
    pieces = []
    for start, end in spans:
        shares = rng.gamma(9, size=max(round((end - start) / typical_bp), 1)).cumsum()
        edges = np.append(start, start + np.rint((end - start) * shares / shares[-1]))
        pieces.append(np.column_stack([edges[:-1], edges[1:]]))
    return np.concatenate(pieces).astype(np.int64)


def _draw_map(
    bins: Bins, model: _Model, layout: _Layout, scale: float, rng: np.random.Generator
) -> sparse.csr_array:
    size = len(bins)
    model = model._replace(decay=scale * model.decay)
    expected_pixels = float(-np.expm1(-2 * model.decay) @ np.arange(size, 0, -1))
    require_memory(_BYTES_PER_PIXEL * expected_pixels, "A simulation", bins, growth=1)
    cumulative = np.append(0, np.cumsum(model.decay))
    columns, counts = (
        np.empty(_PIXELS_PER_CHUNK + size, np.int32),
        np.empty(_PIXELS_PER_CHUNK + size),
    )
    starts = np.zeros(size + 1, np.int64)
    chunks, row = [], 0
    while row < size:
        report("Simulating contacts", row, size)
        row, stored = _draw_rows(model, cumulative, row, rng, starts, columns, counts)
        chunks.append((counts[:stored].copy(), columns[:stored].copy()))
    counts, columns = (np.concatenate(part) for part in zip(*chunks, strict=True))
    del chunks
    starts = starts.astype(sparse.get_index_dtype(maxval=starts[-1]))
    upper = sparse.csr_array((counts, columns, starts), (size, size))
    return upper + _draw_loops(bins, model, layout.loops, rng)


def _draw_loops(
    bins: Bins, model: _Model, loops_bp: IntArray, rng: np.random.Generator
) -> sparse.csr_array:
    """A Gaussian spot of extra contacts at each loop."""
    reach = 2 * _LOOP_RADIUS_BP // bins.bin_size + 1
    near = bins.index(loops_bp)[:, :, None] + np.arange(-reach, reach + 1)
    offset_bp = (near + 0.5) * bins.bin_size - loops_bp[:, :, None]
    spread_bp = np.hypot(_LOOP_RADIUS_BP, bins.bin_size / 3)
    profile = np.exp(-0.5 * (offset_bp / spread_bp) ** 2) * _LOOP_RADIUS_BP / spread_bp
    rows, columns = np.broadcast_arrays(near[:, 0, :, None], near[:, 1, None, :])
    inside = (rows >= 0) & (rows < columns) & (columns < len(bins))
    height = 14 * (profile[:, 0, :, None] * profile[:, 1, None, :])[inside]
    rows, columns = rows[inside].astype(np.int32), columns[inside].astype(np.int32)
    means = height * model.decay[columns - rows] * model.coverage[rows] * model.coverage[columns]
    return sparse.csr_array((rng.poisson(means), (rows, columns)), (len(bins), len(bins)))


@kernel
def _draw_rows(
    model: _Model,
    cumulative: FloatArray,
    row: int,
    rng: np.random.Generator,
    starts: IntArray,
    columns: IntArray,
    counts: FloatArray,
) -> tuple[int, int]:
    """Fill a chunk from ``row`` on; return the next row and the number of pixels.

    A row is a Poisson process along the cumulative decay, at the highest rate that any column
    could have. Jumping from event to event skips the empty cells, and each event is kept with the
    ratio of its column's rate to the highest.
    """
    size, stored = len(model.coverage), 0
    ceiling = model.coverage.max() * np.exp(_COMPARTMENT_AFFINITY)
    while row < size and stored < _PIXELS_PER_CHUNK:
        before, distance = stored, 0
        for level in range(model.ends.shape[1]):
            rate = ceiling * model.coverage[row] * model.boosts[row, level]
            stop = model.ends[row, level] - row
            while distance < stop and rate > 0:
                event = cumulative[distance] + rng.standard_exponential() / rate
                if event >= cumulative[stop]:
                    break
                if event >= cumulative[distance + 1]:
                    distance = np.searchsorted(cumulative, event, side="right") - 1
                column = row + distance
                affinity = _COMPARTMENT_AFFINITY * model.activity[row] * model.activity[column]
                kept = model.coverage[column] * np.exp(affinity) / ceiling
                distance += 1
                count = rng.poisson((cumulative[distance] - event) * rate * kept)
                count += rng.random() < kept
                columns[stored], counts[stored] = column, count
                stored += count > 0
            distance = stop
        row += 1
        starts[row] = starts[row - 1] + stored - before
    return row, stored
