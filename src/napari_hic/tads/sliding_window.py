"""The band beside the diagonal, and the square window that TopDom and insulation slide along it."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from napari_hic.matrix.symmetric import within_band
from napari_hic.model.arrays import BoolArray, FloatArray, kernel
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.memory import require_memory

_USUAL_WINDOW_BP = 400_000
_NARROWEST_WINDOW, _WIDEST_WINDOW = 5, 20
_FEWEST_WINDOWS = 10
_BYTES_PER_CELL = 40
# Multiplying by this and subtracting rounds away a float64's last 16 bits.
_SPLITTER = 2.0**16 + 1
_WIDEST_RANGE = 1e12


def usual_window(contacts: ContactMap, *, fine: bool = False) -> int:
    """About 400 kb, within the 5 to 20 bins that TopDom's authors advise and the map's reach.

    A ``fine`` window is half as wide, but for the same least number of bins.
    """
    bins = min(_USUAL_WINDOW_BP / contacts.bins.bin_size, _WIDEST_WINDOW)
    return _within_reach(contacts, max(round(bins / 2 if fine else bins), _NARROWEST_WINDOW))


def widest_window(contacts: ContactMap) -> int:
    """For the sparsest maps: up to twice the usual window, where the map is long enough for it."""
    usual = usual_window(contacts)
    return _within_reach(contacts, min(max(len(contacts) // _FEWEST_WINDOWS, usual), 2 * usual))


def _within_reach(contacts: ContactMap, window: int) -> int:
    return window if contacts.reach is None else max(min(window, (contacts.reach - 1) // 2), 1)


def unit_free_band(contacts: ContactMap, width: int) -> tuple[FloatArray, float]:
    """The first ``width`` diagonals in units of their least value, and that unit.

    Sparse maps are full of exact ties. Dropping the last bits makes the band the same whatever
    constant the map was multiplied by, so that rounding cannot break those ties differently.
    """
    if contacts.reach is not None and contacts.reach < min(width, len(contacts)):
        raise HicError(
            f"This window reads {width} diagonals, but the map holds only {contacts.reach}; "
            "use a smaller window."
        )
    require_memory(_BYTES_PER_CELL * len(contacts) * width, "This window", contacts.bins, growth=1)
    band = contacts.band(width)
    return band, _remove_unit(band.ravel())


def near_diagonal(contacts: ContactMap, reach: int) -> ContactMap:
    """The map as if only its first ``reach`` diagonals had been measured."""
    if reach >= (contacts.reach or len(contacts)):
        return contacts
    require_memory(_BYTES_PER_CELL * len(contacts) * reach, "This reach", contacts.bins, growth=1)
    return replace(contacts, upper=within_band(contacts.upper, reach), reach=reach)


def pairs_of(flags: BoolArray, width: int) -> BoolArray:
    """As a band: True where both bins of a cell are flagged, and False past the end."""
    padded = np.concatenate((flags, np.zeros(width - 1, bool)))
    return np.asarray(flags[:, None] & sliding_window_view(padded, width))


def window_sums(band: FloatArray, window: int, offset: int) -> FloatArray:
    """Per bin i, the sum of the square whose corner nearest the diagonal is (i, i + offset)."""
    sums = np.zeros(len(band))
    _add_windows(band, window, offset, sums)
    return sums


@kernel
def _remove_unit(values: FloatArray) -> float:
    least, greatest = np.inf, 0.0
    for value in values:
        least = min(least, value if value > 0 else np.inf)
        greatest = max(greatest, value)
    unit = max(least, greatest / _WIDEST_RANGE) if greatest > 0 else 1.0
    for at in range(len(values)):
        value = values[at] / unit
        spread = value * _SPLITTER
        values[at] = spread - (spread - value)
    return unit


@kernel
def _add_windows(band: FloatArray, window: int, offset: int, sums: FloatArray) -> None:
    # Every piece of a row straddles the distance `window`, so two running sums from there give
    # them all without a subtraction, and an empty square comes out as exactly 0.
    pieces = np.empty(window + 1)
    for r in range(len(band)):
        row, total = band[r], 0.0
        pieces[window] = 0.0
        for d in range(window - 1, -1, -1):
            total += row[d]
            pieces[d] = total
        total = 0.0
        for d in range(window - 1 + offset):
            total += row[window + d]
            pieces[d + 1] += total
        ahead = sums[r : r + window]
        for k in range(len(ahead)):
            ahead[k] += pieces[k + offset]
