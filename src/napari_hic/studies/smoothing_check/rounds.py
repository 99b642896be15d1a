"""Scoring the draws in rounds, each without the smoothings and callers that are settled."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.model.runtime.parallel import parallel_map
from napari_hic.model.runtime.progress import Monitor, current_monitor
from napari_hic.studies.smoothing_check.scoring import Example, Procedure, Scored, score_draw
from napari_hic.studies.smoothing_check.smoothings import SMOOTHINGS
from napari_hic.studies.smoothing_check.trials import TrialPlan
from napari_hic.studies.smoothing_check.verdict import contenders

# The rounds are fixed, so that the number of workers changes nothing, and even, for two cores.
_FIRST_ROUND, _GROWTH = 6, 1.3

_Case = tuple[Sequence[str], dict[str, FloatArray], BoolArray, int]


def score_in_rounds(
    plan: TrialPlan,
    procedure: Procedure,
    on_draw: Callable[[Sequence[Scored], Example], None],
    *,
    controls: int,
    stop_early: bool,
    workers: int,
) -> None:
    """After each draw with contacts, ``on_draw`` gets all scores so far and that draw in full."""
    stops = [0, min(_FIRST_ROUND, plan.draws) if stop_early else plan.draws]
    while stops[-1] < plan.draws:
        stops.append(min(2 * math.ceil(_GROWTH * stops[-1] / 2), plan.draws))
    # Controls can only speak against a smoothing, so all but one wait for the kinds that are left.
    later = range(stops[1], plan.draws)[: max(controls - 1, 0)]
    controlled = {*range(controls - len(later)), *later}
    done: list[Scored] = []
    for first, stop in pairwise(stops):
        state = 1 - first / plan.draws, max(controlled, default=0) < first
        tried = _unsettled(procedure, done, *state) if done else procedure
        if not tried.callers:
            return
        score = partial(score_draw, plan, tried, controlled)
        with _counting_from(first, plan.draws).watching():
            outcomes = parallel_map(score, range(first, stop), stage="Scoring", workers=workers)
            for scored, example in filter(None, outcomes):
                done.append(scored.widened(tried, procedure))
                on_draw(done, example)


def stacked(done: Sequence[Scored]) -> tuple[dict[str, FloatArray], BoolArray]:
    """The scores by name, and which references are usable, with the draws along the first axis."""
    scores = {name: np.array([one.scores[name] for one in done]) for name in done[0].scores}
    return scores, np.array([one.usable for one in done])


def by_caller(
    procedure: Procedure, scores: Mapping[str, FloatArray], usable: BoolArray
) -> dict[str, _Case]:
    """For each caller, its part of the `stacked` scores as `judge` and `contenders` take it."""
    return {
        caller: (
            procedure.smoothings,
            {name: values[..., at] for name, values in scores.items()},
            usable[:, at],
            len(procedure.callers),
        )
        for at, caller in enumerate(procedure.callers)
    }


def _unsettled(
    procedure: Procedure, done: Sequence[Scored], share_left: float, controlled: bool
) -> Procedure:
    """The callers that have a contender left, on those kinds and the unsmoothed ones."""
    cases = by_caller(procedure, *stacked(done))
    left = {
        name: contenders(*case, share_left=share_left, controlled=controlled)
        for name, case in cases.items()
    }
    kinds = set().union(*left.values())
    return replace(
        procedure,
        smoothings=tuple(
            name for name in procedure.smoothings if name in kinds or not SMOOTHINGS[name].smoother
        ),
        callers=tuple(caller for caller in procedure.callers if left[caller]),
    )


def _counting_from(first: int, total: int) -> Monitor:
    """The current monitor, to which a round's progress is that of all the draws."""
    outer = current_monitor()
    if (tell := outer.on_progress) is None:
        return outer
    return replace(outer, on_progress=lambda stage, done, _: tell(stage, first + done, total))
