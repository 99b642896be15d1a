"""Measuring many settings of one map: a few runs first, and more without repeating those."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

from napari_hic.communities.distances import check_pairs_fit
from napari_hic.communities.ensemble import Ensemble, run_louvain
from napari_hic.communities.landscape import TRIVIAL_ALONE_SHARE, TRIVIAL_LARGEST_SHARE, landscape
from napari_hic.communities.network import Network, NullModel
from napari_hic.communities.redrawing import run_on_redrawn_reads
from napari_hic.communities.sweeps.setting import Setting
from napari_hic.model.runtime.parallel import available_cores, is_on_cluster, parallel_map, portable
from napari_hic.model.runtime.progress import muted, report

Point = tuple[float, float]
"""An α and a γ."""
SizeStep = Callable[[Setting, Setting], float]
"""The factor by which the sizes of two neighbors in γ may differ."""

QUICK_RUNS = 10

_FIRST_GAMMAS = (0.5, 0.7, 1.0, 1.4)
_GAMMA_RANGE = (0.01, 1000.0)
_OUTWARD_STEP = 1.6
_FINEST_GAMMA_STEP = 1.03
# Above this, each setting's table of gains is large enough that only one should exist at a time.
_MOST_BINS_SIDE_BY_SIDE = 4096


@dataclass(frozen=True, eq=False)
class Method:
    """What all the settings of a sweep share."""

    network: Network
    null_model: NullModel
    d_max: float
    p: float
    check: bool
    seed: int

    @property
    def settings(self) -> dict[str, Any]:
        """All but the network, under the names that `sweep` gives them."""
        return {name: value for name, value in vars(self).items() if name != "network"}


class SweepScheduler:
    """The settings measured so far. ``on_change`` is given all of them after each new one."""

    def __init__(
        self,
        method: Method,
        workers: int | None,
        on_change: Callable[[tuple[Setting, ...]], object],
    ) -> None:
        self._method, self._workers, self._on_change = method, workers, on_change
        self._measured: dict[Point, Setting] = {}
        self._extendable: dict[Point, Ensemble] = {}

    @property
    def settings(self) -> tuple[Setting, ...]:
        """By rising α, then γ."""
        return tuple(self._measured[point] for point in sorted(self._measured))

    def measure(self, points: Iterable[Point], runs: int, stage: str, *, final: bool) -> None:
        """Bring each point up to ``runs``. Unless they are ``final``, keep them to add more."""
        check_pairs_fit(runs)
        tasks = [
            (point, self._extendable.pop(point, None))
            for point in dict.fromkeys(points)
            if point not in self._measured or self._measured[point].runs < runs
        ]
        work = partial(_measure, self._method, runs, final, self._workers)
        for setting, ensemble in self._map(work, tasks, stage):
            self._measured[setting.alpha, setting.gamma] = setting
            if ensemble is not None:
                self._extendable[setting.alpha, setting.gamma] = ensemble
            self._on_change(self.settings)

    def redraw(self, scales: Sequence[Setting]) -> None:
        """Find how these scales fare on redrawn reads, if the method and the map allow it."""
        network = self._method.network
        scales = [scale for scale in scales if scale.check and scale.check.overlap is None]
        if scales and network.has_counts:
            work = partial(_redraw, network, self._workers)
            for setting in self._map(work, scales, "Redrawing reads"):
                self._measured[setting.alpha, setting.gamma] = setting
                self._on_change(self.settings)

    def cover_sizes(self, alphas: Sequence[float], runs: int, size_step: SizeStep) -> None:
        """For each α, measure γ from one community to mostly single bins.

        Neighbors end up within their ``size_step``, unless the size jumps between them.
        """
        points = [(alpha, gamma) for alpha in alphas for gamma in _FIRST_GAMMAS]
        while points:
            self.measure(points, runs, "Scanning community sizes", final=False)
            points = [
                (alpha, float(f"{gamma:.3g}"))
                for alpha in alphas
                for gamma in _missing_gammas(
                    [setting for setting in self.settings if setting.alpha == alpha], size_step
                )
            ]

    def _map(self, work: Callable[[Any], Any], tasks: Sequence[Any], stage: str) -> Iterator[Any]:
        """A setting per worker, or else all workers on one setting after another."""
        small = len(self._method.network.contacts) <= _MOST_BINS_SIDE_BY_SIDE
        if is_on_cluster() or (small and len(tasks) >= (self._workers or available_cores())):
            yield from parallel_map(work, tasks, stage=stage, workers=self._workers)
            return
        for done, task in enumerate(tasks):
            report(stage, done, len(tasks))
            with muted():
                result = work(task)
            yield result


@portable
def _measure(
    method: Method, runs: int, final: bool, workers: int | None, task: tuple[Point, Ensemble | None]
) -> tuple[Setting, Ensemble | None]:
    (alpha, gamma), earlier = task
    ensemble = run_louvain(
        method.network,
        alpha=alpha,
        gamma=gamma,
        null_model=method.null_model,
        seed=method.seed,
        first=0 if earlier is None else len(earlier),
        stop=runs,
        workers=workers,
    )
    ensemble = ensemble if earlier is None else earlier.extended(ensemble)
    ensemble = ensemble.checked(method.network) if method.check else ensemble
    land = landscape(ensemble, d_max=method.d_max, workers=workers)
    return Setting.of(land, seed=method.seed, p=method.p), None if final else ensemble


@portable
def _redraw(network: Network, workers: int | None, setting: Setting) -> Setting:
    assert setting.check is not None
    _, overlap = run_on_redrawn_reads(network, **setting.louvain_settings, workers=workers)
    return replace(setting, check=replace(setting.check, overlap=overlap))


def _missing_gammas(row: Sequence[Setting], size_step: SizeStep) -> Iterator[float]:
    """Beyond each end of a row that is not yet trivial, and between neighbors too far apart."""
    if row[0].largest_share <= TRIVIAL_LARGEST_SHARE and row[0].gamma > _GAMMA_RANGE[0]:
        yield row[0].gamma / _OUTWARD_STEP
    if row[-1].alone_share <= TRIVIAL_ALONE_SHARE and row[-1].gamma < _GAMMA_RANGE[1]:
        yield row[-1].gamma * _OUTWARD_STEP
    for low, high in pairwise(row):
        apart = abs(math.log(low.effective_size / high.effective_size)) > math.log(
            size_step(low, high)
        )
        both_trivial = low.alone_share > TRIVIAL_ALONE_SHARE or (
            high.largest_share > TRIVIAL_LARGEST_SHARE
        )
        if apart and not both_trivial and high.gamma > _FINEST_GAMMA_STEP * low.gamma:
            yield math.sqrt(low.gamma * high.gamma)
