"""The simulated matrices of Liu and Lin (2025), and the table of all simulators."""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le, MinLen

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.citations import LIU_LIN
from napari_hic.model.runtime.memory import require_memory
from napari_hic.model.runtime.parallel import random_stream
from napari_hic.model.runtime.parameters import Length, Seed
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.model.upper_triangle import upper_of_dense
from napari_hic.studies.simulation.chromosome import simulate_chromosome
from napari_hic.studies.simulation.result import SIMULATED_CHROM, Simulation, power_law

Share = Annotated[float, Ge(0), Le(1)]

_BYTES_PER_CELL = 24
_VARIANCE_PER_MEAN = 1.2


@analysis(f"A map of uniform blocks was simulated ({LIU_LIN})", LIU_LIN)
def simulate_blocks(
    *,
    sizes: Annotated[Sequence[Annotated[int, Ge(1)]], MinLen(1)] = (50, 30, 20, 90, 10),
    background: Share = 0.0,
    noise: Annotated[float, Ge(0)] = 0.02,
    bin_size: Length = 40_000,
    seed: Seed = 0,
) -> Simulation:
    """Simulate an ideal map of uniform blocks, with noise (study 1 of Liu and Lin).

    Parameters
    ----------
    sizes
        The number of bins in each domain, from left to right.
    background
        The contact between bins of different domains, at most 1 / (number of bins). Without
        noise, every row sums to 1.
    noise
        The largest random amount that is added to a cell.
    bin_size
        The size of one bin of the map.
    seed
        The same seed gives the same map.

    Returns
    -------
    Simulation
        The map, and the true domains.

    Examples
    --------
    >>> made = hic.simulate_blocks(sizes=[20, 30, 10])
    >>> len(made.contacts), len(made.domains)
    (60, 3)
    """
    size = sum(sizes)
    if background * size > 1:
        raise HicError(f"background should be at most 1/{size}, not {background}.")
    bins, upper = _empty_map(size, bin_size)
    rng, ends = random_stream(seed), np.cumsum(sizes)
    for row, block in enumerate(np.repeat(np.arange(len(sizes)), sizes).tolist()):
        check_cancelled()
        # The noise is a uniform matrix averaged with its transpose, which the diagonal escapes.
        draws = rng.uniform(0, noise, (2, size - row))
        draws[1, 0] = draws[0, 0]
        upper[row, row:] = background + draws.mean(axis=0)
        upper[row, row : ends[block]] += (1 - size * background) / sizes[block]
    return _simulation(bins, upper, ends)


@analysis(f"A map with domains and dropout was simulated ({LIU_LIN})", LIU_LIN)
def simulate_domains(
    *,
    bins: Annotated[int, Ge(1)] = 1000,
    domains: Annotated[int, Ge(1)] = 20,
    depth: Annotated[float, Gt(0), Le(10**9)] = 20.0,
    decay: Annotated[float, Ge(0), Le(3)] = 0.4,
    weakest: Annotated[float, Ge(0), Le(1000)] = 0.5,
    strongest: Annotated[float, Ge(0), Le(1000)] = 1.0,
    dropout: Share = 0.1,
    background_dropout: Share = 0.0,
    bin_size: Length = 40_000,
    seed: Seed = 0,
) -> Simulation:
    """Simulate counts that fall with distance, with domains and dropout (study 2 of Liu and Lin).

    Parameters
    ----------
    bins
        The number of bins in the map.
    domains
        The number of domains. Their boundaries fall at random.
    depth
        The mean count between neighboring bins, before domains are added.
    decay
        How fast contact falls with distance: the exponent of the power law.
    weakest
        The least extra contact that a domain can have: 0.5 is 50% above the background.
    strongest
        The most extra contact that a domain can have.
    dropout
        The share of each domain's cells that is set to zero, drawn from its low counts.
    background_dropout
        The same for the cells outside domains. The paper states 0.4, but its program gives 0.
    bin_size
        The size of one bin of the map.
    seed
        The same seed gives the same map.

    Returns
    -------
    Simulation
        The map, and the true domains.

    Examples
    --------
    >>> made = hic.simulate_domains(bins=200, domains=5)
    >>> len(made.contacts), len(made.domains)
    (200, 5)
    """
    if domains > bins:
        raise HicError(f"{bins} bins cannot hold {domains} domains.")
    if weakest > strongest:
        raise HicError(f"weakest ({weakest}) should not be above strongest ({strongest}).")
    grid, upper = _empty_map(bins, bin_size)
    rng = random_stream(seed)
    ends = np.append(np.sort(1 + rng.choice(bins - 1, domains - 1, replace=False)), bins)
    shapes = depth * power_law(bins, decay) / (_VARIANCE_PER_MEAN - 1)
    for start, end in zip(np.append(0, ends[:-1]), ends, strict=True):
        strength = rng.uniform(weakest, strongest)
        for row in range(start, end):
            check_cancelled()
            upper[row, row:] = rng.negative_binomial(shapes[: bins - row], 1 / _VARIANCE_PER_MEAN)
            upper[row, row:end] += rng.poisson(strength * upper[row, row:end])
        block = upper[start:end, start:end]
        median = np.median(block + np.triu(block, 1).T)
        _drop_out(block, np.tri(end - start, dtype=bool).T, median, dropout, rng)
    if background_dropout and domains > 1:
        outside = np.arange(bins) >= np.repeat(ends, np.diff(ends, prepend=0))[:, None]
        _drop_out(upper, outside, float(np.median(upper[outside])), background_dropout, rng)
    return _simulation(grid, upper, ends)


SIMULATORS: dict[str, Callable[..., Simulation]] = {
    "chromosome": simulate_chromosome,
    "domains": simulate_domains,
    "blocks": simulate_blocks,
}


def simulate_again(simulation: Simulation, seed: int) -> Simulation:
    """Another draw from the simulator and the settings that made ``simulation``."""
    for simulator in SIMULATORS.values():
        if simulator.__name__ == simulation.history.function:
            return simulator(**{**simulation.history.parameters, "seed": seed})
    raise HicError("No simulator made this map; pass its contacts, with its domains as reference.")


def _empty_map(size: int, bin_size: int) -> tuple[Bins, FloatArray]:
    bins = Bins(SIMULATED_CHROM, 0, size * bin_size, bin_size)
    require_memory(_BYTES_PER_CELL * size**2, "A simulation", bins)
    return bins, np.zeros((size, size))


def _drop_out(
    counts: FloatArray, cells: BoolArray, median: float, share: float, rng: np.random.Generator
) -> None:
    """Zero a share of the ``cells``, drawn from those below the median as far as they go."""
    low = np.flatnonzero(cells & (counts < median))
    counts.flat[rng.choice(low, min(int(share * cells.sum()), len(low)), replace=False)] = 0


def _simulation(bins: Bins, upper: FloatArray, ends: IntArray) -> Simulation:
    valid = np.ones(len(bins), bool)
    contacts = ContactMap.from_upper(bins, upper_of_dense(upper, valid))
    return Simulation(contacts, Domains.between(bins, ends, valid))
