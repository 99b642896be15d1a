"""The views of a sweep. A click on a point means its `Setting`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from napari_hic.communities.compare_annotation import Comparison
from napari_hic.communities.divisions import Division
from napari_hic.communities.landscape import ROBUST_DISTANCE
from napari_hic.communities.sweeps.setting import Setting
from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.model.arrays import FloatArray
from napari_hic.model.region import format_length
from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.style import color_bar, is_narrow, label_lengths, literal

_SIZE_LABEL = "Effective community size"
_DISTANCE_LABEL = "Mean distance"
_MARKERS = {
    "robust": "o",
    "degenerate": "s",
    "local maxima": "^",
    "trivial": "x",
    "distance alone": "+",
}
_EMPTY_KINDS = ("trivial", "distance alone")
_FEW_ALPHA_COLORS = ("tab:blue", "tab:orange", "tab:green", "tab:purple")
_FULL_PEAK_AREA = 160
_END_CELL_RATIO = 1.15
_DECADES_ONLY_FROM = 30


def plot_robustness_curve(axes: Axes, sweep: Sweep, divisions: Sequence[Division] = ()) -> Hotspots:
    """Mean distance between runs against size: a line per α, and a marker shape per class.

    The robust scales are ringed, and dotted lines mark the sizes of known ``divisions``.
    """
    for alpha, color, settings in _by_alpha(sweep):
        axes.plot(*_size_and_distance(settings).T, color=color, lw=1.2, label=f"α = {alpha:g}")
        for kind, marker in _MARKERS.items():
            points = _size_and_distance([s for s in settings if s.kind == kind])
            axes.plot(*points.T, marker, color=color, markersize=4.5)
    axes.axhspan(0, ROBUST_DISTANCE, color="tab:green", alpha=0.12, linewidth=0)
    keys = [
        Line2D([], [], ls="", marker=marker, color=rcParams["text.color"], ms=4.5, label=kind)
        for kind, marker in _MARKERS.items()
        if any(setting.kind == kind for setting in sweep.settings)
    ]
    _ring(axes, _size_and_distance(sweep.scales), rcParams["text.color"])
    _legend(axes, keys)
    axes.set_ylabel(_DISTANCE_LABEL)
    axes.set_ylim(bottom=-0.03 * axes.get_ylim()[1])
    _size_axis(axes, axes.xaxis)
    _mark_divisions(axes, divisions)
    return _hotspots(axes, _size_and_distance(sweep.settings), sweep.settings)


def plot_size_curve(axes: Axes, sweep: Sweep) -> Hotspots:
    """Effective size against γ, a line per α."""
    for alpha, color, settings in _by_alpha(sweep):
        gammas, sizes = [s.gamma for s in settings], [s.effective_size for s in settings]
        axes.plot(gammas, sizes, "o-", color=color, lw=1.2, ms=3.5, label=f"α = {alpha:g}")
    _legend(axes)
    axes.set_xlabel("Resolution γ")
    _size_axis(axes, axes.yaxis)
    return _hotspots(axes, [(s.gamma, s.effective_size) for s in sweep.settings], sweep.settings)


def plot_core_fractions(axes: Axes, sweep: Sweep, divisions: Sequence[Division] = ()) -> Hotspots:
    """The share of bins in cores against size: a marker per peak that holds a tenth of the runs.

    Its area is the peak's share of the runs, and its color the peak's quality over the best.
    """
    peaks = [(setting, peak) for setting in sweep.settings for peak in setting.peaks]
    xy = np.array([(s.effective_size, peak.core_fraction) for s, peak in peaks]).reshape(-1, 2)
    quality = [peak.relative_quality for _, peak in peaks]
    markers = axes.scatter(
        xy[:, 0],
        xy[:, 1],
        s=[_FULL_PEAK_AREA * peak.share for _, peak in peaks],
        c=quality,
        cmap="viridis",
        norm=Normalize(min([*quality, 0.999]), 1),
        edgecolors=rcParams["text.color"],
        linewidths=0.4,
        alpha=0.85,
    )
    bare = [setting for setting in sweep.settings if not setting.peaks]
    bare_xy = np.array([(setting.effective_size, 0) for setting in bare]).reshape(-1, 2)
    if bare:
        axes.plot(*bare_xy.T, "x", color="gray", markersize=4)
    color_bar(axes, markers, "Quality / best")
    axes.set(ylabel="Share of bins\nin cores", ylim=(-0.05, 1.08))
    _size_axis(axes, axes.xaxis)
    _mark_divisions(axes, divisions)
    texts = [
        f"{setting.summary}\nThis solution holds {peak.share:.0%} of runs; "
        f"{peak.core_fraction:.0%} of bins are in its cores."
        for setting, peak in peaks
    ] + [f"{setting.summary}\nNo solution holds enough runs to have cores." for setting in bare]
    return Hotspots(axes, np.vstack([xy, bare_xy]), texts, [s for s, _ in peaks] + bare)


def plot_robustness_map(axes: Axes, sweep: Sweep, divisions: Sequence[Division] = ()) -> Hotspots:
    """Mean distance over size and α. A setting's cell reaches halfway to its neighbors.

    Settings that are trivial or no stronger than distance are gray, and the scales are ringed.
    """
    colors = colormaps["viridis_r"].with_extremes(bad="gray")
    # A root spreads the colors over the low distances, where robust and fragile part.
    norm = PowerNorm(0.5, 0, 1)
    alphas = sweep.alphas
    for row, (_, _, settings) in enumerate(_by_alpha(sweep)):
        settings.sort(key=lambda setting: setting.effective_size)
        sizes = np.array([setting.effective_size for setting in settings])
        inner = np.sqrt(sizes[1:] * sizes[:-1])
        edges = np.r_[sizes[0] / _END_CELL_RATIO, inner, sizes[-1] * _END_CELL_RATIO]
        values = [[np.nan if s.kind in _EMPTY_KINDS else s.mean_distance for s in settings]]
        axes.pcolormesh(edges, [row - 0.5, row + 0.5], values, cmap=colors, norm=norm)

    def cells(settings: Sequence[Setting]) -> FloatArray:
        return np.array([(s.effective_size, alphas.index(s.alpha)) for s in settings]).reshape(
            -1, 2
        )

    _ring(axes, cells(sweep.scales), "#111111")
    axes.set_yticks(range(len(alphas)), [f"{alpha:.3g}" for alpha in alphas])
    axes.set_ylabel("Decay\nexponent α")
    color_bar(axes, ScalarMappable(norm, colors), _DISTANCE_LABEL)
    _size_axis(axes, axes.xaxis)
    _mark_divisions(axes, divisions)
    return _hotspots(axes, cells(sweep.settings), sweep.settings, radius_pixels=60)


def plot_comparison_table(axes: Axes, comparison: Comparison) -> Hotspots:
    """For each known division: its sizes, and the most similar setting of the sweep."""
    header = ["", "Median size", "Effective size", "Most similar", "α", "γ", "AMI", "Class"]
    rows = [
        [
            literal(match.division.name),
            *map(format_length, (match.division.median_size, match.division.effective_size)),
            format_length(match.setting.effective_size),
            *(f"{match.setting.alpha:g}", f"{match.setting.gamma:g}", f"{match.ami:.2f}"),
            match.setting.kind,
        ]
        for match in comparison.matches
    ]
    if is_narrow(axes.figure):
        return _plot_turned_table(axes, comparison, header, rows)
    lefts = (0, 0.18, 0.32, 0.48, 0.62, 0.69, 0.77, 0.85)
    for y, cells in enumerate([header, *rows]):
        for x, cell in zip(lefts, cells, strict=True):
            axes.text(x, y, cell, va="center", weight="normal" if y else "bold", in_layout=False)
    axes.axhline(0.5, color=rcParams["text.color"], linewidth=0.6)
    axes.set(xlim=(0, 1), ylim=(max(len(rows), 4) + 0.5, -0.5))
    axes.set_axis_off()
    spots = [(x + 0.03, y, m.setting) for y, m in enumerate(comparison.matches, 1) for x in lefts]
    return _hotspots(axes, [spot[:2] for spot in spots], [spot[2] for spot in spots], 60)


def _plot_turned_table(
    axes: Axes, comparison: Comparison, header: list[str], rows: list[list[str]]
) -> Hotspots:
    """A column for each division, of which there are at most three."""
    rights = np.linspace(0.25, 1, len(rows) + 1)[1:]
    for y, title in enumerate(header):
        axes.text(0, y, title, va="center", size="small", weight="bold", in_layout=False)
        for x, cells in zip(rights, rows, strict=True):
            cell = cells[y].replace("Subcompartments", "Subcom-\npartments")
            look = {"size": "small", "weight": "normal" if y else "bold", "in_layout": False}
            axes.text(x, y, cell, look, ha="right", va="center")
    axes.axhline(0.5, color=rcParams["text.color"], linewidth=0.6)
    axes.set(xlim=(0, 1), ylim=(len(header) - 0.5, -0.5))
    axes.set_axis_off()
    columns = zip(rights - 0.07, comparison.matches, strict=True)
    spots = [((x, y), match.setting) for x, match in columns for y in range(len(header))]
    return _hotspots(axes, [xy for xy, _ in spots], [setting for _, setting in spots], 60)


def _by_alpha(sweep: Sweep) -> Iterator[tuple[float, ColorType, list[Setting]]]:
    """Each α with its color and its settings, by rising γ."""
    alphas = sweep.alphas
    colors: Sequence[ColorType] = _FEW_ALPHA_COLORS
    if len(alphas) > len(colors):
        colors = [tuple(rgba) for rgba in colormaps["turbo"](np.linspace(0.1, 0.9, len(alphas)))]
    for alpha, color in zip(alphas, colors, strict=False):
        yield alpha, color, [setting for setting in sweep.settings if setting.alpha == alpha]


def _size_and_distance(settings: Sequence[Setting]) -> FloatArray:
    return np.array([(s.effective_size, s.mean_distance) for s in settings]).reshape(-1, 2)


def _ring(axes: Axes, xy: FloatArray, color: ColorType) -> None:
    axes.plot(*xy.T, "o", markersize=11, fillstyle="none", color=color, clip_on=False)


def _legend(axes: Axes, keys: Sequence[Line2D] = ()) -> None:
    handles = [*axes.get_legend_handles_labels()[0], *keys]
    if is_narrow(axes.figure):
        tight: dict[str, Any] = {
            "columnspacing": 1,
            "handlelength": 1.4,
            "labelspacing": 0.2,
            "borderpad": 0,
        }
        axes.figure.legend(
            handles=handles,
            loc="outside lower center",
            ncols=3,
            frameon=False,
            fontsize="small",
            **tight,
        )
        return
    axes.legend(
        handles=handles,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=1 + len(handles) // 11,
        frameon=False,
        fontsize="small",
    )


def _size_axis(axes: Axes, axis: Axis) -> None:
    (axes.set_xscale if axis is axes.xaxis else axes.set_yscale)("log")
    low, high = axis.get_data_interval()
    is_tight = axis is axes.xaxis and is_narrow(axes.figure) and high > _DECADES_ONLY_FROM * low
    axis.set_major_locator(LogLocator(subs=(1,) if is_tight else (1, 3)))
    axis.set_minor_formatter(NullFormatter())
    axis.set_label_text(_SIZE_LABEL if axis is axes.xaxis else _SIZE_LABEL.replace(" ", "\n", 1))
    label_lengths(axis)


def _mark_divisions(axes: Axes, divisions: Sequence[Division]) -> None:
    """Names go above the plot, on two levels by turns so that neighbors do not collide."""
    for at, division in enumerate(sorted(divisions, key=lambda d: d.effective_size)):
        axes.axvline(division.effective_size, color=rcParams["text.color"], ls=":", lw=0.9)
        axes.annotate(
            literal(division.name),
            (division.effective_size, 1),
            xycoords=("data", "axes fraction"),
            xytext=(0, 3 + 10 * (at % 2)),
            textcoords="offset points",
            ha="center",
            fontsize="x-small",
        )


def _hotspots(
    axes: Axes, xy: ArrayLike, settings: Sequence[Setting], radius_pixels: float = 20
) -> Hotspots:
    texts = [setting.summary for setting in settings]
    return Hotspots(axes, np.asarray(xy, float), texts, settings, radius_pixels)
