"""A figure of a region, in one call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from matplotlib.figure import Figure

from napari_hic.io.exports.figure import PaperFigure
from napari_hic.io.figures.view import Choices, check_labels, place_of, view_of
from napari_hic.io.opening_maps import computed_map, map_of
from napari_hic.model.annotation import Annotation
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.names import file_title, title_of, unused_name
from napari_hic.model.region import Region, format_length, parse_length
from napari_hic.model.source import Source
from napari_hic.model.work.project import Entry
from napari_hic.plots.layout.short_names import short_name
from napari_hic.plots.region_figure import draw_view
from napari_hic.plots.scene import outlined_part, rows_of
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import AS_STORED, Piece

Map = ContactMap | Source


def plot_region(
    contacts: Map | Sequence[Map] | Mapping[str, Map],
    *results: Result | Entry,
    region: str | Region | None = None,
    rows: str | Region | None = None,
    triangle: bool = False,
    depth: int | str = 0,
    versus: Map | None = None,
    ratio: bool = False,
    bin_size: int | str = 0,
    colormap: str = Choices.colormap,
    log: bool = True,
    limits: tuple[float, float] | None = None,
    fit_colors: bool = False,
    marked: str = "",
    width_mm: float = Choices.width_mm,
    title: str | None = None,
    labels: Mapping[str, str] = {},
) -> Figure:
    """A figure of a region of a map, with domains, loops, communities, genes and tracks.

    Parameters
    ----------
    contacts
        A map, which is drawn as it is, or a file from `open_source`, which is balanced. Several,
        in a list or by name in a dict, become triangles one above the other.
    results
        Results and annotations. An `Entry` gives one a name and a style of your own.
    region
        Such as "chr20:47M-52M", or the name of a gene among the results. By default the whole map.
    rows
        Another region for the rows. One on another chromosome needs a file from `open_source`.
    triangle
        Lay the diagonal flat.
    depth
        The greatest distance that a triangle shows, such as "1.5M". Giving it makes a triangle.
    versus
        A second map, drawn below the diagonal.
    ratio
        Draw the first map divided by the second instead.
    bin_size
        The bin size to draw. By default it follows the region's size and the number of contacts.
    colormap
        "fall", "white to red", "afmhot", "magma", "viridis" or "gray".
    log
        False gives a linear color scale.
    limits
        The lowest and the highest value of the color bar, in its units.
    fit_colors
        Fit those limits to the region. By default they suit the whole map, so that regions compare.
    marked
        A gene to highlight.
    width_mm
        The figure's width. A journal's column is about 89 mm, and two are about 183 mm.
    title
        By default the map's name.
    labels
        Your own text for any name of a map, track or legend entry, or for the color bar's label.

    Returns
    -------
    Figure
        A matplotlib figure. Its ``savefig`` keeps text as text in PDF and SVG.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> figure = hic.plot_region(balanced, hic.topdom(balanced), region="chrB:2M-7M")
    >>> figure.savefig("domains.pdf")
    """
    if ratio and versus is None:
        raise HicError("A ratio needs a second map, as versus.")
    maps = _opened(contacts, versus)
    entries = _entries(results, maps)
    first, size = next(iter(maps.values())), _length(bin_size)
    typed = [one if one is None or isinstance(one, str) else str(one) for one in (region, rows)]
    row_region, columns, gene = place_of(first, entries, *typed)
    if first.computed is None:
        size_read = size or first.default_bin_size
    else:
        size_read = first.computed.bins.bin_size
        if size % size_read:
            raise HicError(f"The bin size must be a multiple of {format_length(size_read)}.")
    pieces = {name: _piece(one, row_region.chrom, size_read) for name, one in maps.items()}
    for entry in entries:
        if isinstance(entry.value, Annotation):
            first.check_fits(entry.value)
        elif entry.value.chrom and first.extent(entry.value.chrom) != first.extent(columns.chrom):
            raise HicError(f"{entry.name} is of {entry.value.chrom}, not of {columns.chrom}.")
    choices = Choices(
        triangle=triangle,
        depth=_length(depth),
        pair="" if versus is None else "ratio" if ratio else "halves",
        bin_size=size,
        colormap=colormap,
        log=log,
        limits=limits,
        fit_colors=fit_colors,
        marked=marked or gene,
        title=title,
        width_mm=width_mm,
    )
    view, figure = view_of(pieces, entries, row_region, columns, choices), PaperFigure()
    check_labels(view, labels)
    draw_view(figure, view, width_mm=width_mm, labels=labels)
    return figure


def _length(length: int | str) -> int:
    return parse_length(str(length))


def _opened(
    contacts: Map | Sequence[Map] | Mapping[str, Map], versus: Map | None
) -> dict[str, OpenMap]:
    given: list[tuple[str, object]]
    if isinstance(contacts, Mapping):
        given = list(contacts.items())
    else:
        given = [
            ("", one) for one in (contacts if isinstance(contacts, list | tuple) else [contacts])
        ]
    maps: dict[str, OpenMap] = {}
    for name, one in given + [("", versus)] * (versus is not None):
        if isinstance(one, Source):
            name = unused_name(name or short_name(file_title(one.path)), maps)
            maps[name] = map_of([one])
        elif isinstance(one, ContactMap):
            path = next(one.history.steps()).parameters.get("path")
            name = unused_name(name or short_name(file_title(str(path or "Map"))), maps)
            maps[name] = computed_map(Entry(name, one))
        else:
            raise HicError(f"plot_region needs a contact map first, not {type(one).__name__}.")
    if not maps:
        raise HicError("plot_region needs a contact map.")
    return maps


def _piece(opened: OpenMap, chrom: str, bin_size: int) -> Piece:
    if (extent := opened.extent(chrom)) is None:
        raise HicError(f"One of the maps does not have {chrom}.")
    if opened.cells:
        raise HicError("The file holds single cells; read one of them, or add them up, first.")
    normalization = {} if opened.computed is None else AS_STORED
    return Piece(opened, opened.bins(extent, bin_size), normalization=normalization)


def _entries(results: Sequence[Result | Entry], maps: Mapping[str, OpenMap]) -> list[Entry]:
    """Each result lies on the map with which it shares most of its history."""
    entries: list[Entry] = []
    for given in results:
        if not isinstance(given, Result | Entry):
            raise HicError(
                f"plot_region draws results and annotations, not {type(given).__name__}."
            )
        entry = given if isinstance(given, Entry) else Entry(_name_of(given), given)
        if outlined_part(entry.value) is None and not any(rows_of(entry)):
            raise HicError(f"{entry.name} has nothing to draw on a map or under it.")
        steps = set(entry.value.history.steps())
        shared = {
            name: len(steps.intersection(one.computed.history.steps()))
            for name, one in maps.items()
            if one.computed is not None
        }
        if len(maps) > 1 and any(shared.values()):
            own = max(shared, key=shared.__getitem__)
            name = entry.name if entry is given else f"{entry.name} ({own})"
            entry = replace(entry, name=name, maps=(maps[own].id,))
        entries.append(replace(entry, name=unused_name(entry.name, [e.name for e in entries])))
    return entries


def _name_of(result: Result) -> str:
    if isinstance(result, Annotation):
        return result.name
    steps = list(result.history.steps())
    callers = [step.parameters["caller"] for step in steps if "caller" in step.parameters]
    return title_of(str(callers[-1]) if callers else result.history.function or "Result")
