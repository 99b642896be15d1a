"""What the largest communities are made of, as stacked bars."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from napari_hic.communities.divisions import Known
from napari_hic.communities.make_up import make_up
from napari_hic.model.partition import Partition
from napari_hic.model.region import format_length
from napari_hic.plots.layout.lettering import shortened
from napari_hic.plots.style import community_colors, literal
from napari_hic.plots.tracks.colors import class_colors

_MOST_BARS, _MOST_KEYS, _MOST_KEYS_ACROSS = 8, 12, 6
_LEAST_PERCENT_WRITTEN = 15
_POINTS, _LEGEND_POINTS_WIDE = 8, 230
_LUMINANCE = (0.3, 0.59, 0.11)


def plot_make_up(axes: Axes, partition: Partition, known: Known) -> None:
    """A bar for each of the largest communities, beside a square in its color on the map."""
    found = make_up(partition, known)
    shown = np.argsort(found.communities[:_MOST_BARS])
    labels, percents = found.communities[shown], 100 * np.nan_to_num(found.shares[shown])
    colors, places = class_colors(found.classes, known), np.arange(len(shown))
    lefts, keys = percents.cumsum(axis=1) - percents, {}
    common = np.argsort(-percents.sum(axis=0), kind="stable")[:_MOST_KEYS]
    for at, name in enumerate(found.classes):
        own = percents[:, at]
        bars = axes.barh(places, own, 0.75, lefts[:, at], color=colors[name])
        texts = [f"{one:.0f}%" * bool(one >= _LEAST_PERCENT_WRITTEN) for one in own]
        ink = "#111111" if np.dot(to_rgb(colors[name]), _LUMINANCE) > 0.55 else "white"
        axes.bar_label(bars, texts, label_type="center", color=ink, size=_POINTS)
        if own.any() and at in common:
            keys[name] = bars
    beside = axes.get_yaxis_transform()
    squares = community_colors(labels)
    axes.scatter(
        [-0.04] * len(shown), places, 50, squares, marker="s", transform=beside, clip_on=False
    )
    sizes = map(format_length, found.sizes_bp[shown].tolist())
    axes.set_yticks(places, [f"{n}: {size}" for n, size in zip(labels, sizes, strict=True)])
    axes.tick_params(labelsize=_POINTS)
    axes.tick_params(axis="y", length=0, pad=15)
    axes.set(xlim=(0, 100), ylim=(len(shown) - 0.5, -0.5))
    axes.set_xlabel("Share of its annotated length (%)", size=_POINTS)
    rest = f" ({len(shown)} largest of {len(found.communities):,})"
    axes.set_ylabel("Community" + rest * (len(found.communities) > len(shown)), size=_POINTS)
    axes.spines[["top", "right", "left"]].set_visible(False)
    across = _MOST_KEYS_ACROSS if max(map(len, keys), default=0) <= 2 else 2
    axes.legend(
        keys.values(),
        [literal(shortened(name, _POINTS, _LEGEND_POINTS_WIDE / 3)) for name in keys],
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=across,
        fontsize=_POINTS,
        frameon=False,
        borderaxespad=0,
        handlelength=0.9,
        handletextpad=0.3,
        columnspacing=0.7,
    )
