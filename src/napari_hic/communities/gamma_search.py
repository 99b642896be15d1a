"""Finding the gamma that gives communities of a wanted size."""

import math

from napari_hic.communities.ensemble import run_louvain
from napari_hic.communities.network import Network, NullModel
from napari_hic.model.errors import HicError
from napari_hic.model.region import format_length
from napari_hic.model.runtime.progress import muted, report

_TAD_LIKE_BP = 1_000_000
_FEWEST_BINS_BY_DEFAULT = 6
_FEWEST_COMMUNITIES_BY_DEFAULT = 4
_MOST_STEPS = 16
_CLOSE_ENOUGH = 0.02
_FIRST_STEP = 1.4
_RUNS = 8
_RUNS_ON_LARGE_MAPS = 2
_LARGE_MAP_BINS = 5000


def default_size(network: Network) -> int:
    """About 1 Mb, the scale of TADs: more with coarse bins, and less in a short region."""
    bin_size = network.contacts.bins.bin_size
    size = max(_TAD_LIKE_BP, _FEWEST_BINS_BY_DEFAULT * bin_size)
    return max(min(size, network.nodes * bin_size // _FEWEST_COMMUNITIES_BY_DEFAULT), bin_size)


def gamma_for_size(
    network: Network,
    size: float,
    *,
    alpha: float,
    null_model: NullModel = "power-law",
    workers: int | None = None,
) -> float:
    """The gamma whose effective size comes nearest to ``size`` bp, from a few runs per trial.

    Sizes can jump as gamma changes, so the nearest may be far. The trials have their own seed.
    """
    bins = network.contacts.bins
    if not bins.bin_size <= size <= max(bins.end - bins.start, network.nodes * bins.bin_size):
        raise HicError(
            f"The community size must lie between one bin ({format_length(bins.bin_size)}) and "
            f"the whole map ({format_length(bins.end - bins.start)}), not {format_length(size)}."
        )
    runs = _RUNS if len(bins) <= _LARGE_MAP_BINS else _RUNS_ON_LARGE_MAPS
    wanted = min(size, network.nodes * bins.bin_size)
    misses: dict[float, float] = {}
    gamma = 1.0
    while gamma not in misses and len(misses) < _MOST_STEPS:
        report("Choosing gamma", len(misses), _MOST_STEPS)
        with muted():
            trial = run_louvain(
                network, alpha=alpha, gamma=gamma, null_model=null_model, stop=runs, workers=workers
            )
        misses[gamma] = math.log(trial.effective_size / wanted)
        if abs(misses[gamma]) < _CLOSE_ENOUGH:
            break
        gamma = float(f"{_next_gamma(misses):.4g}")
    return min(misses, key=lambda tried: abs(misses[tried]))


def _next_gamma(misses: dict[float, float]) -> float:
    """Step outward until the size is bracketed, then interpolate on log scales."""
    low = max((gamma for gamma, miss in misses.items() if miss > 0), default=None)
    high = min((gamma for gamma, miss in misses.items() if miss < 0), default=None)
    if low is None or high is None:
        step: float = _FIRST_STEP ** min(len(misses), 4)
        return min(misses) / step if low is None else low * step
    # Staying off the ends keeps the bracket shrinking where the curve bends sharply.
    share = min(max(misses[low] / (misses[low] - misses[high]), 0.2), 0.8)
    return float(low * (high / low) ** share)
