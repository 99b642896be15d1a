"""Plots of a smoothing assessment, of a depth series and of boundaries across cells."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any, Literal

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.artist import Artist, setp
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from napari_hic.model.arrays import FloatArray
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.names import title_of
from napari_hic.model.region import list_names
from napari_hic.model.track import Track
from napari_hic.model.upper_triangle import dense_of
from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.color_scale import MASKED_COLOR, ColorScale
from napari_hic.plots.outlines import DOMAIN_COLORS, domain_outlines
from napari_hic.plots.style import is_narrow, label_lengths, literal
from napari_hic.studies.smoothing_check.assessment import Assessment
from napari_hic.studies.smoothing_check.depths import DepthSeries
from napari_hic.studies.smoothing_check.smoothings import SMOOTHINGS
from napari_hic.tads.callers import CALLERS

Score = Literal["excess", "ari", "f1", "invented"]

_SCORE_LABELS = {
    "excess": "Excess contact in\nheld-out reads",
    "ari": "ARI",
    "f1": "Boundary F1",
    "invented": "Boundaries\non the control",
}
_CALLER_COLORS = dict(zip(CALLERS, cycle(("#3987e5", "#eb6834", "#1baf7a", "#b36ae2", "#c9a400"))))
_SMOOTHER_HUES = {
    "random_walk": "Blues",
    "random_walk_with_restart": "Oranges",
    "schicluster": "Greens",
    "box_filter": "Purples",
}
_GROUP_WIDTH = 0.84
_GRID_BINS = 250
_GRID_SMOOTHINGS = ("count", "KR", "RWS3", "RWR0.1")


def plot_violins(assessment: Assessment, axes: Axes, score: Score | None = None) -> Hotspots:
    """The spread of a score by smoothing and caller.

    Dots are medians, and a star marks what each verdict advises. By default the score is the one
    that the verdicts rest on.

    Returns
    -------
    Hotspots
        The points that answer the mouse in the window, which a program can ignore.
        The value of each is (smoothing, caller).

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> quick = {"callers": ["topdom"], "smoothings": ["KR", "RWS2"], "replicates": 3}
    >>> found = hic.assess_smoothing(counts, **quick)
    >>> _ = hic.plot_violins(found, Figure().subplots())
    """
    score = _scored(assessment, score)
    smoothings, callers = assessment.smoothings, assessment.callers
    width = _GROUP_WIDTH / len(callers)
    points, texts, values = [], [], []
    for i, j in np.ndindex(len(smoothings), len(callers)):
        smoothing, caller = smoothings[i], callers[j]
        scores = assessment.scores[score][:, i, j]
        if not len(scores := scores[np.isfinite(scores)]):
            continue
        x, median = i + (j - (len(callers) - 1) / 2) * width, float(np.median(scores))
        verdict = assessment.verdicts[caller]
        advised = verdict.advice != "cannot tell" and verdict.smoothing == smoothing
        _draw_violin(axes, scores, x, width, _CALLER_COLORS[caller], advised)
        points.append((x, median))
        values.append((smoothing, caller))
        number = f"{median:.1%}" if score == "excess" else f"{median:.3g}"
        texts.append(
            f"{title_of(caller)} on {SMOOTHINGS[smoothing].description}: "
            f"median {' '.join(_SCORE_LABELS[score].split())} {number}"
        )
    for left in np.arange(0.5, len(smoothings) - 1, 2):
        axes.axvspan(left, left + 1, color=rcParams["text.color"], alpha=0.05, lw=0, zorder=0)
    labels, turn = map(_in_words, smoothings), 90 if is_narrow(axes.figure) else 45
    slant: dict[str, Any] = {
        "rotation": turn,
        "rotation_mode": "anchor",
        "ha": "right",
        "va": "center_baseline",
    }
    axes.set_xticks(range(len(smoothings)), labels, fontsize="small", **slant)
    axes.set(xlim=(-0.5, len(smoothings) - 0.5), ylabel=_SCORE_LABELS[score])
    axes.tick_params(axis="x", length=0)
    _mark_scores(axes, score)
    handles: list[Artist] = [
        Patch(color=_CALLER_COLORS[name], label=title_of(name)) for name in callers
    ]
    if any(verdict.advice != "cannot tell" for verdict in assessment.verdicts.values()):
        handles += axes.plot([], "*", color=rcParams["text.color"], markersize=9, label="advised")
    _legend_above(axes, handles)
    return Hotspots(axes, np.reshape(points, (-1, 2)), texts, values)


def plot_depths(series: DepthSeries, figure: Figure, score: Score | None = None) -> None:
    """The median score against depth: a panel per caller and a line per smoothing.

    Returns
    -------
    None
        It draws on the figure.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> quick = {"callers": ["topdom"], "smoothings": ["KR", "RWS2"], "replicates": 3}
    >>> series = hic.assess_depths(counts, fractions=[0.1, 0.5], **quick)
    >>> hic.plot_depths(series, Figure())
    """
    first = series.assessments[0]
    score = _scored(first, score)
    fractions = [one.fraction for one in series.assessments]
    # Only some draws have a control, and a smoothing that has clearly lost gets no more of them.
    medians = np.array([np.nanmedian(one.scores[score], axis=0) for one in series.assessments])
    shape = (len(first.callers), 1) if is_narrow(figure) else (1, len(first.callers))
    panels = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False).ravel()
    for j, (axes, caller) in enumerate(zip(panels, first.callers, strict=True)):
        for i, smoothing in enumerate(first.smoothings):
            style = _line_style(smoothing)
            axes.plot(fractions, medians[:, i, j], marker=".", label=_in_words(smoothing), **style)
        axes.set_title(title_of(caller), fontsize="medium")
        axes.set_xlabel("Share of the reads")
        axes.label_outer()
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _mark_scores(panels[0], score)
    label = f"{_SCORE_LABELS[score]} (median)"
    figure.supylabel(" ".join(label.split()) if is_narrow(figure) else label, fontsize="medium")
    figure.legend(
        handles=panels[0].lines,
        loc="outside right center",
        frameon=False,
        fontsize="small",
        labelspacing=0.3,
        ncols=2 if figure.get_figheight() < 2.5 else 1,
        columnspacing=0.8,
    )


def plot_map_grid(
    assessment: Assessment,
    figure: Figure,
    smoothings: Sequence[str] | None = None,
    span: slice | None = None,
) -> None:
    """The first replicate: a column of heat maps per smoothing, and a row per caller.

    The caller's domains lie above the diagonal and the reference's below. ``span`` picks the bins,
    by default the 250 with the fewest gaps. The default smoothings include the advised ones.

    Returns
    -------
    None
        It draws on the figure.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> quick = {"callers": ["topdom"], "smoothings": ["KR", "RWS2"], "replicates": 3}
    >>> found = hic.assess_smoothing(counts, **quick)
    >>> hic.plot_map_grid(found, Figure())
    """
    example = assessment.example
    if smoothings is None:
        wanted = {*_GRID_SMOOTHINGS, *(one.smoothing for one in assessment.verdicts.values())}
        few = len(assessment.smoothings) <= len(_GRID_SMOOTHINGS)
        smoothings = [name for name in assessment.smoothings if few or name in wanted]
    if unknown := [name for name in smoothings if name not in assessment.smoothings]:
        raise HicError(f"'{unknown[0]}' was not assessed; choose from {list_names(example.calls)}.")
    span = span or _busiest_span(example.sample)
    panels = figure.subplots(len(assessment.callers), len(smoothings), squeeze=False)
    for smoothing, contacts in assessment.example_maps(smoothings):
        column = panels[:, list(smoothings).index(smoothing)]
        column[0].set_title(_in_words(smoothing), fontsize="small" if is_narrow(figure) else None)
        for axes, caller in zip(column, assessment.callers, strict=True):
            _draw_map(axes, contacts, span)
            _draw_domains(axes, example.references[caller], DOMAIN_COLORS[-1], "lower")
            _draw_domains(axes, example.calls[smoothing][caller], DOMAIN_COLORS[0], "upper")
    for axes, caller in zip(panels[:, 0], assessment.callers, strict=True):
        axes.set_ylabel(title_of(caller))
    region = literal(str(example.sample.bins[span].region))
    figure.supxlabel(f"{region}. Blue: called. Black: the reference.", fontsize="small", wrap=True)


def plot_boundary_frequency(frequency: Track, axes: Axes) -> Hotspots:
    """The share of cells with a boundary, along the region. A hotspot's value is a position."""
    positions, values = frequency.bins.edges[:-1], frequency.values
    color = _CALLER_COLORS["topdom"]
    axes.fill_between(positions, values, step="mid", color=color, linewidth=0.5)
    axes.set(xlim=(frequency.bins.start, frequency.bins.end), ylabel="Cells with\na boundary")
    axes.set(ylim=(0, 1.04), xlabel=literal(frequency.bins.chrom))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    label_lengths(axes.xaxis)
    seen = np.flatnonzero(values > 0)
    texts = [f"{frequency.bins.chrom}:{positions[i]:,}: {values[i]:.0%} of cells" for i in seen]
    return Hotspots(
        axes,
        np.column_stack((positions, values))[seen].astype(float),
        texts,
        positions[seen].tolist(),
    )


def _scored(assessment: Assessment, score: Score | None) -> Score:
    if score and score not in assessment.scores:
        raise HicError(f"This assessment has no score '{score}'.")
    return score or ("excess" if "excess" in assessment.scores else "ari")


def _mark_scores(axes: Axes, score: Score) -> None:
    """Excess contact in percent, as the verdicts give it, and boundaries in whole numbers."""
    if score == "excess":
        axes.yaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6) + 0:g}%")
    elif score == "invented":
        top = max(axes.get_ylim()[1], 1)
        axes.set_ylim(-0.05 * top, top)
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))


def _draw_violin(
    axes: Axes, scores: FloatArray, x: float, width: float, color: str, advised: bool
) -> None:
    if np.ptp(scores) > 1e-9:
        parts = axes.violinplot(scores, [x], widths=0.95 * width, showextrema=False, points=40)
        setp(parts["bodies"], color=color, alpha=0.6, linewidth=0.5)
    outline = rcParams["text.color"]
    marker, size = ("*", 11) if advised else ("o", 4)
    axes.plot(x, np.median(scores), marker, color=color, markersize=size, mec=outline, mew=0.6)


def _in_words(smoothing: str) -> str:
    plain = {"count": "counts", "KR": "balanced"}.get(smoothing, smoothing)
    return plain.replace("RWS", "walk ").replace("RWR", "restart ")


def _legend_above(axes: Axes, handles: Sequence[Artist]) -> None:
    axes.legend(
        handles=handles,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=3 if is_narrow(axes.figure) else len(handles),
        fontsize="small",
        handlelength=1,
        columnspacing=1,
        frameon=False,
        borderaxespad=0,
    )


def _line_style(smoothing: str) -> dict[str, Any]:
    """A hue per smoother and a shade per setting. The unsmoothed maps are bold."""
    smoother = SMOOTHINGS[smoothing].smoother
    if smoother is None:
        dashes = "-" if SMOOTHINGS[smoothing].balanced else ":"
        return {"color": rcParams["text.color"], "linestyle": dashes, "linewidth": 2, "zorder": 3}
    family = [name for name, recipe in SMOOTHINGS.items() if recipe.smoother == smoother]
    shade = 0.3 + 0.55 * (family.index(smoothing) + 0.5) / len(family)
    return {"color": colormaps[_SMOOTHER_HUES[smoother]](shade), "linewidth": 1.2}


def _busiest_span(contacts: ContactMap) -> slice:
    size = min(_GRID_BINS, len(contacts))
    start = int(np.convolve(np.diff(contacts.upper.indptr) > 0, np.ones(size), "valid").argmax())
    return slice(start, start + size)


def _draw_map(axes: Axes, contacts: ContactMap, span: slice) -> None:
    values, valid = dense_of(contacts.upper[span, span]), contacts.valid[span]
    values[~np.outer(valid, valid)] = np.nan
    # A walk with restart has a spike on the diagonal, which would wash out the rest.
    scale = ColorScale("").fitted(values[np.triu_indices(len(values), 1)])
    start, end = contacts.bins[span].start, contacts.bins[span].end
    axes.imshow(
        scale.shown(values),
        cmap=scale.colormap("fall").with_extremes(bad=MASKED_COLOR),
        vmin=scale.low,
        vmax=scale.high + 0.2 * (scale.high - scale.low),
        extent=(start, end, end, start),
    )
    axes.set(xticks=[], yticks=[])


def _draw_domains(
    axes: Axes, domains: Domains, color: str, side: Literal["upper", "lower"]
) -> None:
    corners = [shape[:, ::-1] for shape in domain_outlines(domains, color, side).vertices()]
    axes.add_collection(LineCollection(corners, colors=color, linewidths=0.9), autolim=False)
