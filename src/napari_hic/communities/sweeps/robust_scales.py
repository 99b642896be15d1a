"""Finding the robust scales of a map, with no settings."""

from napari_hic.communities.distances import check_pairs_fit
from napari_hic.communities.landscape import ROBUST_DISTANCE
from napari_hic.communities.network import Network, NullModel
from napari_hic.communities.scale_check import CHECK_WORDS
from napari_hic.communities.sweeps.scheduler import QUICK_RUNS, Method
from napari_hic.communities.sweeps.setting import is_informative, robust_scales
from napari_hic.communities.sweeps.sweep import (
    TAD_AND_COMPARTMENT_ALPHAS,
    Alphas,
    Runs,
    Share,
    Sweep,
    alphas_that_differ,
    start_scheduler,
    sweep,
)
from napari_hic.matrix.normalize import balances_first
from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.analysis import analysis
from napari_hic.model.runtime.citations import BLONDEL, HOLMGREN
from napari_hic.model.runtime.parameters import Seed, Workers, documented_like

_SIZE_STEP = 1.35
_SECOND_LOOK_RUNS = 50
# Ten runs can miss a mean distance by half, so what is within twice the limit gets a second look.
_PROMISING_DISTANCE = 2 * ROBUST_DISTANCE


@balances_first
@analysis(
    f"The scales were sought at which runs of the Louvain method ({BLONDEL}) with a "
    f"distance-dependent null model agree ({HOLMGREN})",
    BLONDEL,
    HOLMGREN,
    words=CHECK_WORDS,
    formerly={"check": False},
)
@documented_like(sweep)
def find_robust_scales(
    contacts: ContactMap,
    *,
    alphas: Alphas = TAD_AND_COMPARTMENT_ALPHAS,
    runs: Runs = 200,
    null_model: NullModel = "power-law",
    d_max: Share = 0.1,
    p: Share = 0.9,
    check: bool = True,
    seed: Seed = 0,
    workers: Workers = None,
) -> Sweep:
    """Find the community sizes, from a few bins to the whole map, at which the runs agree.

    The result's ``scales`` lists them, best first.

    Parameters
    ----------
    runs
        How many independent divisions confirm a scale. Sizes that are clearly not robust get fewer.
    """
    method = Method(Network.of(contacts), null_model, d_max, p, check, seed)
    scheduler = start_scheduler("find_robust_scales", method, workers, alphas=alphas, runs=runs)
    check_pairs_fit(runs)
    bin_size = contacts.bins.bin_size
    scheduler.cover_sizes(alphas_that_differ(alphas, null_model), min(runs, QUICK_RUNS), _SIZE_STEP)
    promising = [
        (setting.alpha, setting.gamma)
        for setting in scheduler.settings
        if setting.mean_distance < _PROMISING_DISTANCE and is_informative(setting, bin_size)
    ]
    scheduler.measure(promising, min(runs, _SECOND_LOOK_RUNS), "Taking a second look", final=False)
    # More runs can hand a valley to its neighbor, which must then be confirmed in turn.
    while unconfirmed := [s for s in robust_scales(scheduler.settings, bin_size) if s.runs < runs]:
        points = [(setting.alpha, setting.gamma) for setting in unconfirmed]
        scheduler.measure(points, runs, "Confirming the scales", final=True)
    scheduler.redraw_scales()
    return Sweep(contacts.bins, scheduler.settings, d_max, p)
