"""CaTCH: Zhan et al. (2017), Genome Res. 27, 479."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np
from annotated_types import Ge, Le, MinLen

from napari_hic.model.arrays import BoolArray
from napari_hic.model.citations import Citation
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parameters import documented_like
from napari_hic.model.track import Track
from napari_hic.tads.catch_hierarchy import TOP_LEVEL, Hierarchy, build_hierarchy
from napari_hic.tads.gaps import Bridge, bins_with_contacts, outside_gaps

Level = Annotated[float, Ge(0), Le(1)]

# Shares of the contacts that agree to this many decimals are equal but for rounding.
_ZHAN = Citation("Zhan et al. 2017", "Genome Res. 27:479", "10.1101/gr.212803.116")
_DECIMALS = 10
_NESTING_STEP = 0.1

# Maps never change, so each keeps its last hierarchy for as long as it lives.
_built: WeakKeyDictionary[ContactMap, tuple[bytes, Hierarchy]] = WeakKeyDictionary()


@analysis(f"Domains were called with CaTCH ({_ZHAN})", _ZHAN)
def catch(contacts: ContactMap, *, level: Level | None = None, bridge: Bridge = None) -> Domains:
    """Call domains by merging neighbors until the rest are well insulated from each other (CaTCH).

    Parameters
    ----------
    level
        How much rarer contacts must be between two domains than within them, from 0 to 1. A higher
        level gives fewer, larger domains. Unless it is set, the level whose domains hold the most
        contacts beyond what distance alone explains.
    bridge
        The most masked or empty bins in a row that a domain may span. Unless it is set, 0, except
        in maps so sparse that bins are empty by chance.
    """
    hierarchy, valid = _hierarchy_of(contacts, bridge)
    if level is None:
        level = _best_level(hierarchy)
        record(level=level)
    return _at_level(contacts, hierarchy, valid, level)


@analysis(f"Nested domains were called with CaTCH ({_ZHAN})", _ZHAN)
@documented_like(catch)
def catch_levels(
    contacts: ContactMap,
    *,
    levels: Annotated[Sequence[Level], MinLen(1)] | None = None,
    bridge: Bridge = None,
) -> Domains:
    """Call nested domains: those of several levels of CaTCH together.

    Each domain is listed once, with the lowest of the levels that have it.

    Parameters
    ----------
    levels
        The levels, from 0 to 1. Unless they are set, CaTCH's own choice and 0.1 to either side.
    """
    hierarchy, valid = _hierarchy_of(contacts, bridge)
    if levels is None:
        around = _best_level(hierarchy) + _NESTING_STEP * np.arange(-1, 2)
        levels = np.unique(around.clip(0, 1).round(3)).tolist()
        record(levels=levels)
    rising = sorted(levels)
    calls = [_at_level(contacts, hierarchy, valid, level) for level in rising]
    intervals = np.vstack([np.column_stack((call.starts, call.ends)) for call in calls])
    distinct, firsts = np.unique(intervals, axis=0, return_index=True)
    scores = {"level": np.repeat(rising, [len(call) for call in calls])[firsts]}
    return replace(calls[0], starts=distinct[:, 0], ends=distinct[:, 1], scores=scores)


def _hierarchy_of(contacts: ContactMap, bridge: int | None) -> tuple[Hierarchy, BoolArray]:
    """The hierarchy, and the bins outside gaps."""
    measured = bins_with_contacts(contacts, diagonal=False)
    valid = outside_gaps(measured, bridge)
    # Empty bins never merge, so those that a domain may span are closed up like masked ones.
    kept = contacts.valid & (measured | ~valid)
    known = _built.get(contacts)
    if known is None or known[0] != kept.tobytes():
        known = _built[contacts] = kept.tobytes(), build_hierarchy(contacts, np.flatnonzero(kept))
    return known[1], valid


def _best_level(hierarchy: Hierarchy) -> float:
    """Of equally good levels the highest, so that a map without structure stays in one piece."""
    return (TOP_LEVEL - int(hierarchy.excess[:0:-1].round(_DECIMALS).argmax())) / TOP_LEVEL


def _at_level(
    contacts: ContactMap, hierarchy: Hierarchy, valid: BoolArray, level: float
) -> Domains:
    domains = Domains.between(contacts.bins, hierarchy.joins(round(level * TOP_LEVEL)), valid)
    highest = hierarchy.highest_levels(len(contacts)) / TOP_LEVEL
    signal = Track(contacts.bins, np.where(valid, highest[1:], np.nan), "highest CaTCH level")
    at_boundaries = np.full(len(highest), np.nan)
    at_boundaries[domains.boundaries] = highest[domains.boundaries]
    scores = {
        "start_level": at_boundaries[domains.starts],
        "end_level": at_boundaries[domains.ends],
    }
    return replace(domains, scores=scores, signal=signal)
