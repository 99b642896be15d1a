"""The plots that the window shows for a result, as figures for a program."""

from matplotlib.figure import Figure

from napari_hic.io.exports.figure import PLOT_INCHES, PaperFigure
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.plots.by_result import figures_of


def plot(result: Result, title: str | None = None) -> Figure:
    """Draw one of a result's plots, such as a landscape, a pile-up or a volcano plot.

    Parameters
    ----------
    result
        The result of an analysis. Maps, domains, loops and tracks are drawn by `plot_region`.
    title
        One of the result's `plot_titles`. By default the main plot is drawn.

    Returns
    -------
    Figure
        A matplotlib figure. Its ``savefig`` keeps text as text in PDF and SVG.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> hic.plot(hic.distance_decay(counts)).savefig("decay.pdf")
    """
    drawings = figures_of(result)
    if not drawings:
        raise HicError(
            f"{type(result).__name__} data have no plot of their own. "
            "Use plot_region to draw a map with its domains, loops and tracks."
        )
    if title is not None and title not in drawings:
        raise HicError(f"There is no plot “{title}”. Choose from: {'; '.join(drawings)}.")
    figure = PaperFigure()
    figure.set_size_inches(PLOT_INCHES)
    figure.set_layout_engine("constrained")
    drawings[title or next(iter(drawings))](figure)
    return figure


def plot_titles(result: Result) -> list[str]:
    """The plots that `plot` can draw of a result.

    Returns
    -------
    list of str
        Their titles, with the main one first. It is empty if the result has no plot of its own.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> hic.plot_titles(hic.distance_decay(counts))
    ['Distance decay']
    """
    return list(figures_of(result))
