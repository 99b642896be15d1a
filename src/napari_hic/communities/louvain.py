"""Sampling the communities of a map many times over."""

from dataclasses import replace
from typing import Annotated

from annotated_types import Ge, Gt, Le

from napari_hic.communities.ensemble import Ensemble, run_louvain
from napari_hic.communities.gamma_search import default_size, gamma_for_size
from napari_hic.communities.network import Network, NullModel
from napari_hic.communities.redrawing import run_on_redrawn_reads
from napari_hic.communities.scale_check import CHECK_WORDS, ScaleCheck
from napari_hic.matrix.normalize import balances_first
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.citations import BLONDEL
from napari_hic.model.runtime.parameters import Length, Seed, Workers

__all__ = ["Alpha", "Ensemble", "Gamma", "louvain"]

Alpha = Annotated[float, Ge(0), Le(4)]
Gamma = Annotated[float, Gt(0), Le(1e9)]


@balances_first
@analysis(
    "The map was divided into communities {runs} times by "
    f"the Louvain method ({BLONDEL}) with a distance-dependent null model",
    BLONDEL,
    findings=("wanted_size", "redraws"),
    words=CHECK_WORDS,
    formerly={"check": False},
)
def louvain(
    contacts: ContactMap,
    *,
    size: Length | None = None,
    alpha: Alpha = 0.75,
    gamma: Gamma | None = None,
    null_model: NullModel = "power-law",
    runs: Annotated[int, Ge(1)] = 1000,
    check: bool = True,
    seed: Seed = 0,
    workers: Workers = None,
) -> Ensemble:
    """Divide a chromosome into communities many times, to see which divisions recur.

    A community is a set of bins, adjacent or not, that touch more than their distance predicts.

    Parameters
    ----------
    size
        The typical size of the communities to look for. By default about 1 Mb, the scale of TADs.
    alpha
        How fast contact is expected to fall with distance: 0.75 suits TADs, and 1.08 compartments.
    gamma
        The resolution, in place of a size: a larger gamma gives smaller communities.
    null_model
        What contact is expected at each distance: a power law with the exponent alpha, or the
        mean observed in this map, which needs no alpha.
    runs
        How many independent divisions to make.
    check
        Also test whether the communities are stronger than distance alone explains, and how well
        they survive redrawn reads.
    seed
        The same seed gives the same divisions.
    workers
        How many processor cores to use; all by default. It never changes the result.

    Returns
    -------
    Ensemble
        The communities of every run. Give it to `landscape` to see whether the runs agree.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=250_000)
    >>> runs = hic.louvain(counts, size=2_000_000, runs=50)
    >>> runs.partitions.shape
    (50, 80)
    """
    if gamma is not None and size is not None:
        raise HicError("Give either a community size or a gamma, not both.")
    network = Network.of(contacts)
    if gamma is None:
        size = size or default_size(network)
        gamma = gamma_for_size(network, size, alpha=alpha, null_model=null_model, workers=workers)
        record(gamma=gamma, size=None, wanted_size=size)
    ensemble = run_louvain(
        network,
        alpha=alpha,
        gamma=gamma,
        null_model=null_model,
        seed=seed,
        stop=runs,
        workers=workers,
    )
    if not check:
        return ensemble
    found = ScaleCheck.of(network, ensemble.best.labels)
    if not found.has_counts:
        return replace(ensemble, check=found)
    redrawn, overlap = run_on_redrawn_reads(
        network,
        alpha=alpha,
        gamma=gamma,
        null_model=null_model,
        runs=runs,
        seed=seed,
        workers=workers,
    )
    record(redraws=len(redrawn))
    return replace(ensemble, check=replace(found, overlap=overlap), redrawn=redrawn)
