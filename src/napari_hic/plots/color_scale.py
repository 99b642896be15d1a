"""How a map's values become colors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, LinearSegmentedColormap

from napari_hic.model.arrays import FloatArray
from napari_hic.model.contacts import ContactMap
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


@dataclass(frozen=True)
class ColorScale:
    """``low`` and ``high`` are in shown units, which are log10 of the real ones if ``log``."""

    label: str
    log: bool = True
    diverging: bool = False
    low: float = 0.0
    high: float = 1.0

    def colormap(self, name: str) -> Colormap:
        return _DIVERGING if self.diverging else CONTACT_COLORMAPS[name]

    def shown(self, values: FloatArray) -> FloatArray:
        """Real values in shown units. Zero falls below the scale, and NaN stays NaN."""
        values = values.astype(np.float32)
        if not self.log:
            return values
        return np.log10(np.maximum(values, 10 ** (self.low - _ZERO_BELOW_LOW_DECADES), out=values))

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
        low, high = (float(limit) for limit in np.percentile(sample, [2, 99.9]))
        if len(usable) < 0.7 * len(known):
            low -= 0.8  # In a sparse map a lone contact must stand out from none.
        return replace(self, low=min(low, high - 1), high=high)

    def ticks(self) -> dict[float, str]:
        """A few round real values within the limits, by their shown value."""
        if self.diverging or not self.log:
            shown = np.array([self.low, (self.low + self.high) / 2, self.high])
            return {at: f"{10**at if self.log else at:.2g}" for at in shown}
        steps = (1,) if self.high - self.low > 2 else (1, 3)
        decades = range(int(np.floor(self.low)), int(np.ceil(self.high)) + 1)
        real = [step * 10.0**decade for decade in decades for step in steps]
        inside = [value for value in real if self.low <= np.log10(value) <= self.high]
        return {np.log10(value): f"{value:g}" for value in inside[:: len(inside) // 6 + 1]}


def scale_of(contacts: ContactMap) -> ColorScale:
    """The kind of scale that suits a map's values, with its limits still to be fitted."""
    if contacts.kind == "signed":
        return ColorScale("stored values", log=False, diverging=True)
    if contacts.kind == "observed/expected":
        return ColorScale(contacts.kind, diverging=True)
    names = {"counts": "counts", "stored": "stored values"}
    what = names.get(contacts.kind, f"{contacts.kind} contacts")
    return ColorScale(f"{what} per {format_length(contacts.bins.bin_size)} pixel")
