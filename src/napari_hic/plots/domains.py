"""Plots about domain calls: their agreement, peaks at their boundaries, HiCseg's likelihood."""

from collections.abc import Sequence

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from napari_hic.model.arrays import FloatArray
from napari_hic.model.errors import HicError
from napari_hic.model.region import list_names
from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.layout.lettering import shortened, text_width, wrapped
from napari_hic.plots.layout.short_names import short_name, short_names
from napari_hic.plots.style import color_bar, is_narrow, label_lengths, literal
from napari_hic.tads.compare import MEASURES, DomainComparison
from napari_hic.tads.enrichment import Enrichment
from napari_hic.tads.hicseg import HicsegDomains

_LINE_COLOR = "#3987e5"
_MOST_CALLS_WITH_NUMBERS = 10
_SHARE_FOR_NAMES = 0.28


def plot_comparison(comparison: DomainComparison, axes: Axes, measure: str = "ari") -> Hotspots:
    """Draw how alike every two sets of domains are, as a heat map.

    ``measure`` is "ari", "concordance", "precision", "recall" or "f1".

    Returns
    -------
    Hotspots
        The points that answer the mouse in the window, which a program can ignore.
        The value of each is (call, reference), by their numbers.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> found = hic.compare_domains([hic.topdom(balanced), hic.insulation(balanced)])
    >>> _ = hic.plot_comparison(found, Figure().subplots(), measure="f1")
    """
    if measure not in MEASURES:
        raise HicError(f"There is no measure '{measure}'; choose from {list_names(MEASURES)}.")
    return plot_pairs(axes, comparison.measures[measure], comparison.names, MEASURES[measure])


def plot_pairs(
    axes: Axes,
    values: FloatArray,
    names: Sequence[str],
    label: str,
    limits: tuple[float | None, float | None] = (0, 1),
    digits: int = 2,
) -> Hotspots:
    """A heat map of everything against everything. A hotspot's value is (row, column)."""
    image = axes.imshow(values, cmap="Blues", vmin=limits[0], vmax=limits[1], aspect="auto")
    color_bar(axes, image, label)
    narrow, short = is_narrow(axes.figure), short_names(names)
    few = len(names) <= _MOST_CALLS_WITH_NUMBERS // (1 + narrow)
    size, points = ("small", 8.3) if few else ("x-small", 7)
    room = _SHARE_FOR_NAMES * axes.figure.bbox.width * 72 / axes.figure.dpi
    labels = across = [shortened(short[name], points, room * (1 + few)) for name in names]
    if len(names) * max(text_width(label, points) + points for label in labels) > 1.5 * room:
        across = [str(number) for number in range(1, len(names) + 1)]
        labels = [f"{label} ({number})" for label, number in zip(labels, across, strict=True)]
    labels = [wrapped(label, points, room) for label in labels] if few else labels
    axes.set_yticks(range(len(names)), map(literal, labels), fontsize=size)
    axes.set_xticks(range(len(names)), map(literal, across), fontsize=size)
    axes.tick_params(length=0)
    pairs = [(i, j) for i, j in np.argwhere(np.isfinite(values)).tolist()]
    for i, j in pairs if few else ():
        color = "white" if values[i, j] > np.interp(0.55, (0, 1), image.get_clim()) else "#111111"
        axes.text(
            j, i, f"{values[i, j]:.{digits}f}", ha="center", va="center", color=color, size=size
        )
    texts = [f"{names[i]} against {names[j]}: {values[i, j]:.{digits}f}" for i, j in pairs]
    return Hotspots(axes, np.reshape(pairs, (-1, 2))[:, ::-1].astype(float), texts, pairs)


def plot_enrichment(enrichment: Enrichment, axes: Axes) -> Hotspots:
    """The density of peaks by distance from a boundary.

    Returns
    -------
    Hotspots
        The points that answer the mouse in the window, which a program can ignore.
        The value of each is that distance.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> peaks = hic.read_annotation(hic.sample_path("simulated_peaks.narrowPeak"))
    >>> found = hic.boundary_enrichment(hic.topdom(balanced), peaks)
    >>> _ = hic.plot_enrichment(found, Figure().subplots())
    """
    offsets, profile = enrichment.offsets, enrichment.profile
    axes.plot(offsets, profile, marker=".", color=_LINE_COLOR)
    guide = {"color": rcParams["text.color"], "linestyle": ":", "linewidth": 0.8}
    axes.axhline(1, **guide)
    axes.axvline(0, **guide)
    axes.set(xlabel="Distance from the boundary", ylabel="Enrichment")
    axes.set_title(literal(short_name(enrichment.name)), fontsize="medium", wrap=True)
    label_lengths(axes.xaxis)
    known = np.isfinite(profile)
    points = np.column_stack((offsets, profile))[known].astype(float)
    texts = [f"{fold:.2f} times the overall density" for fold in profile[known]]
    return Hotspots(axes, points, texts, offsets[known].tolist())


def plot_likelihood(domains: HicsegDomains, axes: Axes) -> Hotspots:
    """HiCseg's fit by number of segments, with the chosen one marked. It needs ``curve=True``.

    Returns
    -------
    Hotspots
        The points that answer the mouse in the window, which a program can ignore.
        The value of each is a number.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> _ = hic.plot_likelihood(hic.hicseg(balanced, curve=True), Figure().subplots())
    """
    if domains.likelihood is None:
        raise HicError("These domains have no likelihood curve; run HiCseg with curve=True.")
    numbers = np.flatnonzero(np.isfinite(domains.likelihood)) + 1
    gains = domains.likelihood[numbers - 1] - domains.likelihood[0]
    axes.plot(numbers, gains, color=_LINE_COLOR)
    chosen = numbers == domains.segments
    label = f"{domains.segments:,} segments"
    if len(domains) != domains.segments:
        label += f", which leave {len(domains):,} domains"
    axes.plot(numbers[chosen], gains[chosen], "o", color=rcParams["text.color"], label=label)
    axes.set(xlabel="Segments", ylabel="Gain in\nlog-likelihood")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False, loc="lower right", fontsize="small", handletextpad=0)
    texts = [f"{number:,} segments" for number in numbers]
    return Hotspots(axes, np.column_stack((numbers, gains)), texts, numbers.tolist())
