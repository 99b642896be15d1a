"""CaTCH: Zhan et al. (2017), Genome Res. 27, 479."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np
from annotated_types import Ge, Le, MinLen

from napari_hic.model.arrays import BoolArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.runtime.analysis import record
from napari_hic.model.runtime.citations import Citation
from napari_hic.model.track import Track
from napari_hic.tads.catch_hierarchy import TOP_LEVEL, Hierarchy, build_hierarchy
from napari_hic.tads.finishing import Finish, MaxQ, caller
from napari_hic.tads.gaps import Bridge, bins_with_contacts

Level = Annotated[float, Ge(0), Le(1)]

_ZHAN = Citation("Zhan et al. 2017", "Genome Res. 27:479", "10.1101/gr.212803.116")
_NEARLY_BEST = 0.9
# Shares of the contacts that agree to this many decimals are equal but for rounding.
_DECIMALS = 10
_NESTING_STEP = 0.1

# Maps never change, so each keeps its last hierarchy for as long as it lives.
_built: WeakKeyDictionary[ContactMap, tuple[bytes, Hierarchy]] = WeakKeyDictionary()


@caller(f"Domains were called with CaTCH ({_ZHAN})", _ZHAN)
def catch(
    contacts: ContactMap,
    *,
    level: Level | None = None,
    bridge: Bridge = None,
    refine: bool = True,
    max_q: MaxQ = 0.05,
) -> Domains:
    """Call domains by merging neighbors until the rest are well insulated from each other (CaTCH).

    Parameters
    ----------
    level
        How much rarer contacts must be between two domains than within them, from 0 to 1. A higher
        level gives fewer, larger domains. Unless it is set, the level whose domains hold the most
        contacts beyond what distance alone explains.

    Returns
    -------
    Domains
        The domains. Their table gives each boundary's q and strength.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.catch(balanced).to_frame()[["chrom", "start", "end"]].head(2)
      chrom   start      end
    0  chrB       0   700000
    1  chrB  700000  1550000
    """
    finish = Finish(contacts, bridge=bridge, refine=refine, max_q=max_q)
    hierarchy, valid = _hierarchy_of(finish)
    if level is None:
        level = _best_level(hierarchy, steady=refine)
        record(level=level)
    return _at_level(finish, hierarchy, valid, level)


@caller(f"Nested domains were called with CaTCH ({_ZHAN})", _ZHAN)
def catch_levels(
    contacts: ContactMap,
    *,
    levels: Annotated[Sequence[Level], MinLen(1)] | None = None,
    bridge: Bridge = None,
    refine: bool = True,
    max_q: MaxQ = 0.05,
) -> Domains:
    """Call nested domains: those of several levels of CaTCH together.

    Each domain is listed once, with the lowest of the levels that have it. Levels that differ
    only in boundaries too weak to pass the test give the same domains, so a map may show just one.

    Parameters
    ----------
    levels
        The levels, from 0 to 1. Unless they are set, CaTCH's own choice and 0.1 to either side.

    Returns
    -------
    Domains
        The domains of all the levels, the smaller ones inside the larger.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> nested = hic.catch_levels(balanced, levels=[0.7, 0.9])
    >>> nested.to_frame()["level"].value_counts().to_dict()
    {0.7: 19, 0.9: 7}
    """
    finish = Finish(contacts, bridge=bridge, refine=refine, max_q=max_q)
    hierarchy, valid = _hierarchy_of(finish)
    if levels is None:
        around = _best_level(hierarchy, steady=refine) + _NESTING_STEP * np.arange(-1, 2)
        levels = np.unique(around.clip(0, 1).round(3)).tolist()
        record(levels=levels)
    rising = sorted(levels)
    calls = [_at_level(finish, hierarchy, valid, level) for level in rising]
    intervals = np.vstack([np.column_stack((call.starts, call.ends)) for call in calls])
    distinct, firsts = np.unique(intervals, axis=0, return_index=True)
    scores = {"level": np.repeat(rising, [len(call) for call in calls])[firsts]}
    for name in calls[0].scores if refine else ():
        scores[name] = np.concatenate([call.scores[name] for call in calls])[firsts]
    return replace(calls[0], starts=distinct[:, 0], ends=distinct[:, 1], scores=scores)


def _hierarchy_of(finish: Finish) -> tuple[Hierarchy, BoolArray]:
    """The hierarchy, and the bins outside gaps."""
    contacts = finish.contacts
    measured = bins_with_contacts(contacts, diagonal=False)
    valid = finish.outside_gaps(measured)
    # Empty bins never merge, so those that a domain may span are closed up like masked ones.
    kept = contacts.valid & (measured | ~valid)
    known = _built.get(contacts)
    if known is None or known[0] != kept.tobytes():
        known = _built[contacts] = kept.tobytes(), build_hierarchy(contacts, np.flatnonzero(kept))
    return known[1], valid


def _best_level(hierarchy: Hierarchy, *, steady: bool) -> float:
    """The level with the greatest excess; of equals the highest, which leaves a flat map whole.

    The greatest can jump between two distant levels from one sample to the next. The ``steady``
    choice is the lowest level that comes close to it.
    """
    excess = hierarchy.excess[1:].round(_DECIMALS)
    if steady and excess.max() > 0:
        return (1 + int(np.argmax(excess >= _NEARLY_BEST * excess.max()))) / TOP_LEVEL
    return (TOP_LEVEL - int(excess[::-1].argmax())) / TOP_LEVEL


def _at_level(finish: Finish, hierarchy: Hierarchy, valid: BoolArray, level: float) -> Domains:
    bins, cuts = finish.contacts.bins, hierarchy.joins(round(level * TOP_LEVEL))
    highest = hierarchy.highest_levels(len(bins)) / TOP_LEVEL
    signal = Track(bins, np.where(valid, highest[1:], np.nan), "highest CaTCH level")
    cuts = cuts[valid[cuts - 1] & valid[cuts]]
    return replace(finish.domains(cuts, valid, {"level": highest[cuts]}), signal=signal)
