"""How a map's values become colors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, LinearSegmentedColormap, ListedColormap

from napari_hic.model.arrays import FloatArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import format_length

MASKED_COLOR = "#b4b8be"
CONTACT_COLORMAPS: dict[str, Colormap] = {
    "fall": LinearSegmentedColormap.from_list(
        "fall", ["white", *colormaps["YlOrRd"](np.linspace(0, 1, 9)), "black"]
    ),
    "white to red": LinearSegmentedColormap.from_list("white to red", ["white", "red"]),
    "afmhot": colormaps["afmhot_r"],
    "magma": colormaps["magma"],
    "viridis": colormaps["viridis"],
    "gray": colormaps["gray_r"],
}
_DIVERGING = colormaps["RdBu_r"]
_ZERO_BELOW_LOW_DECADES = 2
_MOST_VALUES_FITTED = 200_000
_GAMMA_STEPS = 1024


@dataclass(frozen=True)
class ColorScale:
    """From a picture's values to colors.

    Attributes
    ----------
    quantity
        What the values are, in words.
    low, high
        The limits in shown units, which are log10 of the picture's values if ``log``.
    reference, bin_size
        For values that add up over a pixel: the bin size whose units a picture has at every level,
        and the one for which the label and the ticks are given, if that is another.
    gamma, colors
        An exponent for the share of the scale, and RGBA colors in place of the named ones.
    """

    quantity: str
    log: bool = True
    diverging: bool = False
    low: float = 0.0
    high: float = 1.0
    reference: int = 0
    bin_size: int = 0
    gamma: float = 1.0
    colors: tuple[tuple[float, ...], ...] = ()

    @property
    def label(self) -> str:
        if not self.reference:
            return self.quantity
        return f"{self.quantity} per {format_length(self.bin_size or self.reference)} pixel"

    @property
    def factor(self) -> float:
        """What turns a picture's values into the real ones that the label names."""
        return (self.bin_size / self.reference) ** 2 if self.reference and self.bin_size else 1.0

    @property
    def limits(self) -> tuple[float, float]:
        """In real units."""
        return self._real(self.low), self._real(self.high)

    def at(self, bin_size: int) -> Self:
        """The same colors, described for the pixels of a level."""
        return replace(self, bin_size=bin_size)

    def as_ratio(self, over: str) -> Self:
        """Labeled with the name of the map above the fraction bar."""
        high = "high" if self.colors else "red"
        return replace(self, quantity=f"ratio: {high} is more in {over}")

    def with_limits(self, low: float, high: float) -> Self:
        """From real units."""
        if not (np.isfinite([low, high]).all() and low < high):
            raise HicError("The lower limit of the colors must be a number below the upper one.")
        if self.log and low <= 0:
            raise HicError("The limits of a log scale must be above 0.")
        return replace(self, low=self._position(low), high=self._position(high))

    def colormap(self, name: str) -> Colormap:
        colors = _DIVERGING if self.diverging else CONTACT_COLORMAPS[name]
        colors = ListedColormap(self.colors) if self.colors else colors
        if self.gamma == 1:
            return colors
        return ListedColormap(colors(np.linspace(0, 1, _GAMMA_STEPS) ** self.gamma))

    def shown(self, values: FloatArray) -> FloatArray:
        """A picture's values in shown units. Zero falls below the scale, and NaN stays NaN."""
        values = values.astype(np.float32)
        if not self.log:
            return values
        least, most = 10 ** (self.low - _ZERO_BELOW_LOW_DECADES), np.finfo(np.float32).max
        return np.log10(np.clip(values, least, most, out=values))

    def fitted(self, values: FloatArray) -> Self:
        """This scale with limits that suit ``values``."""
        known = values[np.isfinite(values)]
        usable = known[known > 0] if self.log else known
        if not len(usable):
            return self
        # An odd step keeps a square's sample off a few columns.
        sample = usable[:: len(usable) // _MOST_VALUES_FITTED | 1]
        sample = np.log10(sample) if self.log else sample
        if self.diverging:
            reach = max(float(np.percentile(np.abs(sample), 95)), 0.05)
            return replace(self, low=-reach, high=reach)
        if not self.log:  # The few cells on the diagonal would leave all others white.
            high = float(np.percentile(sample[sample > 0], 97)) if (sample > 0).any() else 1.0
            return replace(self, low=0.0, high=high)
        low, high = (float(limit) for limit in np.percentile(sample, [2, 99.9]))
        if len(usable) < 0.7 * len(known):
            low -= 0.8  # In a sparse map a lone contact must stand out from none.
        return replace(self, low=min(low, high - 1), high=high)

    def ticks(self) -> dict[float, str]:
        """A few round real values within the limits, by their shown value."""
        if self.diverging or not self.log:
            shown = np.array([self.low, (self.low + self.high) / 2, self.high])
            return {at: format_value(self._real(at), digits=2) for at in shown}
        low, high = self.limits
        steps = (1,) if high > 100 * low else (1, 3) if high > 10 * low else (1, 2, 3, 5, 7)
        decades = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
        real = [step * 10.0**decade for decade in decades for step in steps]
        inside = [value for value in real if low / 1.0001 <= value <= high * 1.0001]
        kept = inside[:: len(inside) // 6 + 1] if len(inside) > 1 else [low, high]
        return {self._position(value): format_value(value) for value in kept}

    def _real(self, shown: float) -> float:
        return float((10**shown if self.log else shown) * self.factor)

    def _position(self, real: float) -> float:
        return float(np.log10(real / self.factor) if self.log else real / self.factor)


def format_value(value: float, digits: int = 3) -> str:
    """Rounded, and without an exponent unless it is very large or small."""
    return f"{float(f'{value:.{digits}g}'):g}"


def scale_of(contacts: ContactMap) -> ColorScale:
    """The kind of scale that suits a map's values, with its limits still to be fitted."""
    if contacts.kind == "signed":
        return ColorScale("stored values", log=False, diverging=True)
    if contacts.kind == "observed/expected":
        return ColorScale(contacts.kind, diverging=True)
    names = {"counts": "counts", "stored": "stored values"}
    what = names.get(contacts.kind, f"{contacts.kind} contacts")
    return ColorScale(what, reference=contacts.bins.bin_size)
