"""Whether to smooth, from the paired scores of one caller."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np

from napari_hic.matrix.excess import LEAST_EXCESS
from napari_hic.model.arrays import BoolArray, FloatArray
from napari_hic.studies.smoothing_check.smoothings import SMOOTHINGS

Advice = Literal["smooth", "do not smooth", "cannot tell"]

FEWEST_DRAWS = 5

_ERROR_RATE = 0.05
# At most this chance may remain, when a smoothing is given up, that all draws would advise it.
_ERROR_OF_GIVING_UP = 0.01
# Most of the domains that an advised smoothing finds must be more than it invents.
_MOST_INVENTED_SHARE = 0.5


class _Yardstick(NamedTuple):
    """The score that decides, and any others that must gain with it.

    Enough draws make any difference significant, so a gain below ``least_gain`` is not advised.
    While one of ``open_gain`` cannot be ruled out, smoothing is not advised against either.
    Domains that score below ``least_score`` are as good as none.
    """

    names: tuple[str, ...]
    words: str
    style: str
    least_gain: float
    open_gain: float
    least_score: float


_HELD_OUT = _Yardstick(
    ("excess",), "the domains' excess contact in held-out reads", ".1%", 0.005, 0.01, LEAST_EXCESS
)
_AGREEMENT = _Yardstick(("ari", "distance_ari"), "ARI", ".2f", 0.02, 0.05, 0.1)


@dataclass(frozen=True)
class Verdict:
    """The advice for one caller.

    Attributes
    ----------
    reason
        Why, in a sentence or two that can stand alone.
    smoothing
        The kind of map to call domains on: a smoothed one only if the advice is "smooth".
    smoother, settings
        For a smoothed kind, its key in ``SMOOTHERS`` and the arguments to pass.
    gain, interval
        The mean gain of the advised smoothing, or else of the best one, over the better unsmoothed
        map: in ``excess`` if that was scored, and otherwise in ARI. The interval holds for all
        smoothings and callers at once.
    """

    caller: str
    advice: Advice
    reason: str
    smoothing: str = "KR"
    smoother: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    gain: float | None = None
    interval: tuple[float, float] | None = None

    @property
    def sentence(self) -> str:
        """The advice with its reason."""
        return f"{self.advice.capitalize()}: {self.reason[0].lower()}{self.reason[1:]}"

    def __str__(self) -> str:
        return self.sentence


def judge(
    caller: str,
    smoothings: Sequence[str],
    scores: Mapping[str, FloatArray],
    usable: BoolArray,
    callers_compared: int = 1,
) -> Verdict:
    """The verdict from an assessment's ``scores`` for one caller, each draws × smoothings.

    ``usable`` is False for the draws whose reference call is degenerate, which only ARI needs.
    Kinds that were given up, and so have NaN in later draws, take no part.
    """
    stick, smoothings, is_smoothed, scores, usable, error = _contest(
        smoothings, scores, usable, callers_compared
    )
    if reason := _why_no_verdict(is_smoothed, usable):
        return Verdict(caller, "cannot tell", reason)
    means = scores[stick.names[0]][usable].mean(axis=0)
    if means.max() < stick.least_score:
        return Verdict(
            caller,
            "cannot tell",
            "With or without smoothing, the caller finds no domains that hold up. The map may have "
            "none, or too few reads for this bin size; try larger bins.",
        )
    gains = [_gains(scores[name][usable], is_smoothed, error) for name in stick.names]
    _, lows, highs = np.min(gains, axis=0)
    invented, found = _invented_and_found(scores)
    raises = (gains[0].lows > 0) & (gains[0].means >= stick.least_gain)
    invents = invented > _MOST_INVENTED_SHARE * found
    proven = raises & (lows > 0) & (means >= stick.least_score) & ~invents
    undecided = (highs >= stick.open_gain) & is_smoothed & ~invents
    among = next(group for group in (proven, undecided, raises, is_smoothed) if group.any())
    best, baseline = (
        int(np.where(kinds, means, -np.inf).argmax()) for kinds in (among, ~is_smoothed)
    )
    kind, (gain, low, high) = SMOOTHINGS[smoothings[best]], (float(one[best]) for one in gains[0])
    change = (
        f"{stick.words} from {means[baseline]:{stick.style}} to {means[best]:{stick.style}} "
        f"(95% interval of the gain: {low:+{stick.style}} to {high:+{stick.style}})"
    )
    control = (
        f"it finds {invented[best]:.0f} boundaries on a control without domains "
        f"(unsmoothed: {invented[baseline]:.0f})"
    )
    advice: Advice = "do not smooth"
    if proven.any():
        reason = f"Using {kind.description} raises {change}"
        reason += f", and {control}." if np.isfinite(invented[best]) else "."
        recipe = smoothings[best], kind.smoother, dict(kind.settings)
        return Verdict(caller, "smooth", reason, *recipe, gain, (low, high))
    if undecided.any():
        advice = "cannot tell"
        reason = f"Using {kind.description} takes {change}, which settles nothing either way."
    elif raises.any() and invents[best]:
        reason = (
            f"Using {kind.description} raises {change}, but {control}, against "
            f"{found[best]:.0f} domains on the map."
        )
    elif raises.any() and lows[best] <= 0:
        reason = (
            f"Using {kind.description} raises {change}, but places boundaries no more accurately."
        )
    else:
        reason = (
            f"No method {'beats' if gain <= 0 else 'clearly beats'} the unsmoothed map. "
            f"The best, {kind.description}, takes {change}."
        )
    # Raw counts carry their coverage bias, so they too must clearly beat the balanced map.
    close = (
        "KR" in smoothings and means[baseline] - means[smoothings.index("KR")] < stick.least_gain
    )
    return Verdict(
        caller,
        advice,
        reason,
        "KR" if close else smoothings[baseline],
        gain=gain,
        interval=(low, high),
    )


def contenders(
    smoothings: Sequence[str],
    scores: Mapping[str, FloatArray],
    usable: BoolArray,
    callers_compared: int = 1,
    *,
    share_left: float,
    controlled: bool = True,
) -> set[str]:
    """The smoothed kinds that could still be advised, with this share of the draws yet to come.

    The others have clearly lost: their mean gain over all draws will be below the least that is
    advised, and the verdict's own interval for it leaves nothing open. None is left once all the
    controls are done (``controlled``) and the whole interval of an advised gain is enough.
    """
    verdict = judge("", smoothings, scores, usable, callers_compared)
    stick, smoothings, is_smoothed, scores, usable, error = _contest(
        smoothings, scores, usable, callers_compared
    )
    least_gain = verdict.interval[0] if verdict.interval else -np.inf
    if controlled and verdict.advice == "smooth" and least_gain >= stick.least_gain:
        return set()
    is_open = is_smoothed
    if not _why_no_verdict(is_smoothed, usable):
        own = scores[stick.names[0]][usable]
        # The draws so far are part of the final mean, so only the others can move it.
        likely = _gains(own, is_smoothed, _ERROR_OF_GIVING_UP, np.sqrt(share_left)).highs
        possible = _gains(own, is_smoothed, error).highs
        is_open = is_smoothed & ((likely >= stick.least_gain) | (possible >= stick.open_gain))
    return set(compress(smoothings, is_open))


class _Contest(NamedTuple):
    """The draws in which a caller was scored, and the kinds that were scored in all of them.

    ``error`` is the chance of error at each end of an interval. It is shared among all the
    comparisons that were begun (Bonferroni).
    """

    stick: _Yardstick
    smoothings: list[str]
    is_smoothed: BoolArray
    scores: dict[str, FloatArray]
    usable: BoolArray
    error: float


def _contest(
    smoothings: Sequence[str], scores: Mapping[str, FloatArray], usable: BoolArray, callers: int
) -> _Contest:
    stick = _HELD_OUT if "excess" in scores else _AGREEMENT
    is_smoothed = np.array([SMOOTHINGS[name].smoother is not None for name in smoothings])
    scored = np.isfinite(scores["domains"])
    draws = scored.any(axis=1)
    kinds = np.asarray(scored[draws].all(axis=0))
    return _Contest(
        stick,
        list(compress(smoothings, kinds)),
        is_smoothed[kinds],
        {name: values[np.ix_(draws, kinds)] for name, values in scores.items()},
        usable[draws] | (stick is _HELD_OUT),
        _ERROR_RATE / (2 * max(is_smoothed.sum(), 1) * callers),
    )


def _why_no_verdict(is_smoothed: BoolArray, usable: BoolArray) -> str:
    if not is_smoothed.any():
        return "No smoothing was tried."
    if 2 * usable.sum() < len(usable):
        return "The reference has no usable domains at this depth and bin size; try larger bins."
    if usable.sum() < FEWEST_DRAWS:
        return f"A verdict needs {FEWEST_DRAWS} usable replicates, not {usable.sum()}."
    return ""


def _invented_and_found(scores: Mapping[str, FloatArray]) -> tuple[FloatArray, FloatArray]:
    """Per kind, the mean boundaries on a control (NaN if none) and domains in the same draws."""
    controlled = np.isfinite(scores["invented"][:, 0])
    draws = controlled if controlled.any() else ~controlled
    return scores["invented"][draws].mean(axis=0), scores["domains"][draws].mean(axis=0)


class _Gains(NamedTuple):
    means: FloatArray
    lows: FloatArray
    highs: FloatArray


def _gains(scores: FloatArray, is_smoothed: BoolArray, error: float, scale: float = 1) -> _Gains:
    """Each kind's least gain over the unsmoothed kinds, which is never positive for one of those.

    The intervals are Student's, of paired differences, with this chance of ``error`` at each end.
    """
    from scipy.special import stdtrit

    differences = scores[:, :, None] - scores[:, None, ~is_smoothed]
    count = len(scores)
    quantile = stdtrit(count - 1, 1 - error)
    means = differences.mean(axis=0)
    margins = scale * quantile * differences.std(axis=0, ddof=1) / np.sqrt(count)
    return _Gains(*(bound.min(axis=1) for bound in (means, means - margins, means + margins)))
