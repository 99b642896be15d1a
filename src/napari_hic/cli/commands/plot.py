"""``napari-hic plot``."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from napari_hic.cli import inputs
from napari_hic.cli.figures import plots_of, write_view
from napari_hic.cli.folder import Folder, Output, check_not_input
from napari_hic.cli.outputs import FIGURE_FORMATS, add_force
from napari_hic.cli.terminal import OK, UsageError, complain, say, watched
from napari_hic.io.figures.picture import MOST_REFERENCE_BINS
from napari_hic.io.figures.saved_view import saved_view
from napari_hic.io.figures.view import Choices, check_labels, place_of, view_of
from napari_hic.io.opening_maps import map_of
from napari_hic.io.projects.store import is_saved_work, load
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.names import distinct_titles, file_title, unused_name
from napari_hic.model.region import list_names, parse_length
from napari_hic.model.work.project import Entry, Project
from napari_hic.plots.color_scale import CONTACT_COLORMAPS
from napari_hic.plots.layout.short_names import short_names
from napari_hic.plots.region_view import RegionView
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import Piece

_OF_A_MAP = (
    *("overlays", "region", "rows", "triangle", "depth", "strip", "versus", "ratio", "mark"),
    *("limits", "fit_colors", "linear"),
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="A contact map, or saved work.")
    parser.add_argument(
        "overlays",
        nargs="*",
        metavar="OVERLAY",
        help="Tracks, domains, loops or saved work to draw with the map.",
    )
    group = parser.add_argument_group("what to draw")
    group.add_argument(
        "-r",
        "--region",
        help="A chromosome, a part such as chr10:89M-92M, or a gene that is in an overlay.",
    )
    group.add_argument("--rows", metavar="REGION", help="Another region for the rows.")
    inputs.add_bin_size(group)
    group.add_argument("--cell", help="The cell, in a file of single cells.")
    group.add_argument("--triangle", action="store_true", help="Lay the diagonal flat.")
    text = "The greatest distance that a triangle shows, such as 1.5M. It implies --triangle."
    group.add_argument("--depth", metavar="LENGTH", help=text)
    text = "Another map, as a triangle under the first. It may be given more than once."
    group.add_argument("--strip", action="append", default=[], metavar="FILE", help=text)
    group.add_argument("--versus", metavar="FILE", help="A second map, below the diagonal.")
    group.add_argument("--ratio", action="store_true", help="Divide the map by that of --versus.")
    group.add_argument("--mark", metavar="GENE", help="A gene to highlight.")
    text = "Draw the view with which a project was saved, in place of its plots."
    group.add_argument("--view", action="store_true", help=text)
    group = parser.add_argument_group("how it looks")
    group.add_argument(
        "--colormap",
        choices=CONTACT_COLORMAPS,
        default=next(iter(CONTACT_COLORMAPS)),
        help="The map's colors. (default: %(default)s)",
    )
    text = "The ends of the color bar, in its units."
    group.add_argument("--limits", type=float, nargs=2, metavar=("LOW", "HIGH"), help=text)
    text = "Fit the color bar to the region, not to its whole chromosome."
    group.add_argument("--fit-colors", action="store_true", help=text)
    group.add_argument("--linear", action="store_true", help="A linear color scale, not a log one.")
    text = "The figure's width in mm. (default: %(default)s)"
    group.add_argument("--width", type=float, default=Choices.width_mm, metavar="MM", help=text)
    group.add_argument("--title", help="The figure's title. (default: the map's name)")
    text = "Your own text for a name in the figure. It may be given more than once."
    group.add_argument(
        "--label", action="append", nargs=2, default=[], metavar=("OLD", "NEW"), help=text
    )
    inputs.add_normalization(parser, counts=True)
    inputs.add_file_options(parser)
    group = parser.add_argument_group("what to write")
    group.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        help="A file for a map, or a folder for saved work's plots. (default: named after FILE)",
    )
    group.add_argument(
        "--figures",
        type=str.lower,
        choices=FIGURE_FORMATS,
        default=FIGURE_FORMATS[0],
        help="The format, where no file name gives it. (default: %(default)s)",
    )
    add_force(group)


def run(arguments: Namespace) -> int:
    with watched(bars=True):
        if is_saved_work(arguments.file) and not arguments.view:
            _plot_saved(arguments)
        else:
            _plot_view(arguments)
    return OK


def _plot_view(arguments: Namespace) -> None:
    title = file_title(arguments.file)
    path = Path(arguments.output or f"{title}.{arguments.figures}").expanduser()
    if path.suffix[1:].lower() not in FIGURE_FORMATS:
        raise UsageError(f"--output must end in .{' or .'.join(FIGURE_FORMATS)}.")
    if path.exists() and not arguments.force:
        raise HicError(f"{path} exists; name another with --output, or add --force to replace it.")
    check_not_input([path], [*_map_paths(arguments), *arguments.overlays])
    view = _view_in_project(arguments) if arguments.view else _view_of_maps(arguments)
    if arguments.title is not None:
        view = replace(view, title=arguments.title)
    check_labels(view, labels := dict(arguments.label))
    write_view(path, view, width_mm=arguments.width, labels=labels)
    say(f"Wrote {path}.")


def _map_paths(arguments: Namespace) -> list[str]:
    return [arguments.file, *filter(None, [arguments.versus]), *arguments.strip]


def _refuse(arguments: Namespace, options: tuple[str, ...]) -> None:
    if any(vars(arguments)[name] for name in options):
        raise UsageError("To draw a region, name the map first and the saved work after it.")


def _view_in_project(arguments: Namespace) -> RegionView:
    _refuse(arguments, _OF_A_MAP)
    if not isinstance(project := is_saved_work(arguments.file) and load(arguments.file), Project):
        raise UsageError("--view needs a project that was saved from the window.")
    return saved_view(project, arguments.width)


def _view_of_maps(arguments: Namespace) -> RegionView:
    if arguments.ratio and not arguments.versus:
        raise UsageError("--ratio needs a second map, as --versus.")
    normalization, paths = inputs.normalization_of(arguments), _map_paths(arguments)
    maps = [_opened(path, arguments) for path in paths]
    held = {overlay: inputs.entries_in(overlay, maps) for overlay in arguments.overlays}
    every = [entry for entries in held.values() for entry in entries]
    rows, columns, gene = place_of(maps[0], every, arguments.region, arguments.rows)
    titles, size = distinct_titles(paths), inputs.bin_size_for(maps[0], arguments)
    pieces: dict[str, Piece] = {}
    for title, opened in zip(titles, maps, strict=True):
        cell = next(iter(opened.cells), None)
        name = unused_name(", ".join(filter(None, (short_names(titles)[title], cell))), pieces)
        # The whole chromosome is balanced, as in the window, so that the colors mean the same.
        bins = opened.bins(rows.chrom, size)
        if arguments.counts and rows == columns and len(bins) > MOST_REFERENCE_BINS:
            bins = opened.bins(rows, size)
        pieces[name] = Piece(opened, bins, cell, normalization)
    entries: list[Entry] = []
    for overlay, own in held.items():
        fitting = [
            entry
            for entry in own
            if any(one.map.shows(entry, rows.chrom, one.cell) for one in pieces.values())
        ]
        if rows.chrom != columns.chrom:
            complain(f"{Path(overlay).name} is not drawn between two chromosomes.")
        elif not fitting:
            complain(f"Nothing in {Path(overlay).name} belongs on {rows.chrom} of this map.")
        for entry in fitting:  # A legend must tell the results of two projects apart.
            entries.append(replace(entry, name=unused_name(entry.name, [e.name for e in entries])))
    choices = Choices(
        triangle=arguments.triangle,
        depth=parse_length(arguments.depth or "0"),
        pair="" if not arguments.versus else "ratio" if arguments.ratio else "halves",
        bin_size=arguments.bin_size or 0,
        colormap=arguments.colormap,
        log=not arguments.linear,
        limits=arguments.limits,
        fit_colors=arguments.fit_colors,
        marked=arguments.mark or gene,
        width_mm=arguments.width,
    )
    return view_of(pieces, entries, rows, columns, choices)


def _opened(path: str, arguments: Namespace) -> OpenMap:
    regions = list(filter(None, [arguments.region]))
    source = inputs.open_for(path, inputs.file_options(arguments), regions)
    opened = map_of([source], cells=(arguments.cell,) if arguments.cell else ())
    if len(opened.cells) > 1:
        raise MissingArgumentError(
            f"Give a cell: the file has {list_names(opened.cells)}.", ("cell",)
        )
    return opened


def _plot_saved(arguments: Namespace) -> None:
    _refuse(arguments, (*_OF_A_MAP, "title", "label"))
    name = arguments.output or f"{file_title(arguments.file)}_plots"
    entries = inputs.entries_in(arguments.file, ())
    files = [
        Output((entry.chrom, entry.name, title), f".{arguments.figures}", write)
        for entry in entries
        for title, write in plots_of(entry, entries).items()
    ]
    if not files:
        raise HicError("These results have no plots of their own; name their map before them.")
    with Folder(Path(name).expanduser(), arguments.force, [arguments.file]).held() as folder:
        say(f"Wrote {folder.write(files)} files to {folder.path}.")
