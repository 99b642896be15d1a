"""Pile-ups and saddles: a panel for each map or condition, each with its control, on one scale."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from napari_hic.model.arrays import FloatArray
from napari_hic.model.region import format_length
from napari_hic.plots.layout.lettering import shortened, text_width, wrapped
from napari_hic.plots.layout.short_names import short_names
from napari_hic.plots.style import is_narrow, literal
from napari_hic.studies.averages.average import Average, Panel, score_text
from napari_hic.studies.averages.pileup import RESCALED_SIZE, Pileup
from napari_hic.studies.averages.saddle import Saddle

_COLORS = colormaps["coolwarm"].with_extremes(bad="#8a8a8a")
_LEAST_FOLD = 1.5
_MOST_ACROSS = 6
# In points: what the color bar and the labels take from the width, the titles from each row's
# height, and the side of a picture that has room for three labels.
_SIDE_MARGINS, _TITLES, _ROOMY = 62, 34, 100


def drawings_of(average: Average) -> dict[str, Callable[[Figure], None]]:
    """By title. That on the reads which called the features comes second."""
    title = "Saddle plot" if isinstance(average, Saddle) else "Pile-up"
    second = {f"{title} on all reads": average.on_same_reads} if average.held_out else {}
    return {name: partial(plot_average, one) for name, one in ({title: average} | second).items()}


def plot_average(average: Average, figure: Figure) -> None:
    """A single panel stands beside its control, and several stand above theirs."""
    points, (width, height) = 8 if is_narrow(figure) else 9, 72 * figure.get_size_inches()
    if not average.sums.used:
        text = literal(wrapped(average.summary, points + 1, 0.9 * width))
        figure.text(0.5, 0.5, text, ha="center", va="center", size=points + 1)
        return
    panels = average.panels
    blocks = math.ceil(len(panels) / _MOST_ACROSS)
    across, is_alone = math.ceil(len(panels) / blocks), len(panels) == 1
    rows, columns = (1, 2) if is_alone else (2 * blocks, across)
    side = min((width - _SIDE_MARGINS) / columns, height / rows - _TITLES)
    side = max(side, 2 * points)
    figure.set_layout_engine("compressed", w_pad=0.03, h_pad=0.03)
    grid = figure.subplots(rows, columns, squeeze=False)
    pairs = grid if is_alone else grid.reshape(blocks, 2, across).swapaxes(1, 2).reshape(-1, 2)
    for unused in pairs[len(panels) :].flat:
        unused.set_axis_off()
    fold = _widest_fold(average, panels)
    scale = ScalarMappable(LogNorm(1 / fold, fold), _COLORS)
    titles = _titles(average, panels, points, side)
    for at, (panel, (real, control)) in enumerate(zip(panels, pairs, strict=False)):
        for axes, values in ((real, panel.values), (control, panel.control)):
            shown = _shown(average, values).clip(1 / fold)  # A log scale would leave out 0.
            axes.imshow(shown, cmap=_COLORS, norm=scale.norm, interpolation="nearest")
            _label_places(axes, average, len(shown) - 1, points - 1, side)
            is_last = is_alone or (axes is control and at + across >= len(panels))
            is_first = axes is real if is_alone else at % across == 0
            axes.tick_params(labelbottom=is_last, labelleft=is_first)
        real.set_title(titles[at], size=points, pad=3)
        score = score_text(panel.control_score)
        if text_width(f"Control {score}", points) <= side:
            score = f"Control {score}"
        elif at % across == 0:
            control.set_ylabel("Control", size=points, labelpad=1)
        control.set_title(score, size=points, pad=3)
    _color_bar(grid[0, -1], scale, fold, points, side)
    heading = _heading(average, names_measure=average.measure not in titles[0].lower())
    figure.suptitle(literal(wrapped(heading, points, 0.95 * width)), size=points)


def _titles(average: Average, panels: list[Panel], points: int, room: float) -> list[str]:
    """Each panel's name, its score, and those of its replicates."""

    def first_to_fit(*choices: list[str]) -> list[str]:
        fitting = (c for c in choices if text_width("\n".join(c), points) <= room)
        return [shortened(line, points, room) for line in next(fitting, choices[-1])]

    scores = [score_text(panel.score) for panel in panels]
    lines = [first_to_fit([f"{average.measure.capitalize()} {one}" for one in scores], scores)]
    if len(average.names) > 1:
        names = [panel.name for panel in panels]
        short = [*map(short_names(names).__getitem__, names)]
        lines.insert(0, first_to_fit(short, _without_shared_words(short)))
    if any(panel.replicates for panel in panels):
        own = [sorted(score for _, score in panel.replicates) for panel in panels]
        listed = [f"({', '.join(map(score_text, one))})" if one else "" for one in own]
        ranges = [f"{one[0]:.2f}–{one[-1]:.2f}" if one else "" for one in own]
        lines.append(first_to_fit(listed, ranges))
    return [literal("\n".join(line or " " for line in own)) for own in zip(*lines, strict=True)]


def _without_shared_words(names: list[str]) -> list[str]:
    shared = set.intersection(*(set(name.split()) for name in names))
    return [" ".join(w for w in name.split() if w not in shared) or name for name in names]


def _heading(average: Average, *, names_measure: bool) -> str:
    where = average.chrom or f"{len(average.chroms)} chromosomes"
    what = f"{math.ceil(average.sums.used):,} {average.averaged} of {where}"
    if isinstance(average, Saddle):
        what += f" by {average.track_name}"
    if names_measure:
        what = f"{average.measure.capitalize()} at {what}"
    if average.held_out:
        return f"{what}, on held-out reads"
    return what + ", on the reads that called them (too strong)" * bool(average.caution)


def _shown(average: Average, values: FloatArray) -> FloatArray:
    if isinstance(average, Saddle):  # The outermost groups hold the track's outliers.
        return values[1:-1, 1:-1]
    if isinstance(average, Pileup) and average.kind == "domains":
        # Only the few largest domains reach the cells at the diagonal, which are thus noise.
        cells = np.arange(len(values))
        return np.where(abs(cells - cells[:, None]) <= 1, np.nan, values)
    return values


def _widest_fold(average: Average, panels: list[Panel]) -> float:
    """How far the color scale reaches to either side of 1. Empty pixels do not widen it."""
    values = np.array([_shown(average, panel.values) for panel in panels])
    logs = np.log(values[values > 0]) if (values > 0).any() else np.zeros(1)
    is_of_loops = isinstance(average, Pileup) and average.kind == "loops"
    # A loop's peak is a few pixels, which any quantile would cut off.
    fold = np.exp(logs.max() if is_of_loops else np.quantile(abs(logs), 0.98))
    return math.ceil(2 * max(fold, _LEAST_FOLD)) / 2


def _color_bar(beside: Axes, scale: ScalarMappable, fold: float, points: int, side: float) -> None:
    bar = beside.figure.colorbar(scale, cax=beside.inset_axes((1 + 4 / side, 0, 6 / side, 1)))
    bar.set_ticks([1 / fold, 1, fold], labels=[f"{1 / fold:.2g}", "1", f"{fold:g}"])
    bar.ax.yaxis.set_minor_locator(NullLocator())
    bar.ax.tick_params(labelsize=points - 1, length=2, pad=1)
    label = "Observed / expected" if side >= _ROOMY else "Obs. / exp."
    bar.set_label(label, size=points, labelpad=1)


def _label_places(axes: Axes, average: Average, last: int, points: int, side: float) -> None:
    """The end labels are turned inward, where they cannot meet those of the next panel."""
    roomy = side >= _ROOMY
    places, is_inward = [0.0, last], True
    if isinstance(average, Saddle):
        labels = ["B", "A"] if average.oriented else ["low", "high"]
    elif isinstance(average, Pileup) and average.kind != "domains":
        flank = format_length(average.flank * average.bin_size)
        labels = [f"−{flank}", f"+{flank}"]
        if roomy:
            places, labels = [0, last / 2, last], [labels[0], "0", labels[1]]
        elif text_width(" ".join(labels), points) > 0.85 * side:
            places, labels, is_inward = [last / 2], [f"±{flank}"], False
    else:
        places, is_inward = [RESCALED_SIZE * third / 3 - 0.5 for third in (1, 2)], False
        labels = ["start", "end"]
    axes.set_xticks(places, labels)
    axes.set_yticks(places, labels if isinstance(average, Saddle) else [""] * len(labels))
    axes.tick_params(labelsize=points, length=2, pad=1)
    if len(labels) > 1:
        ends = axes.get_xticklabels()
        ends[0].set_horizontalalignment("left" if is_inward else "center" if roomy else "right")
        ends[-1].set_horizontalalignment("right" if is_inward else "center" if roomy else "left")
