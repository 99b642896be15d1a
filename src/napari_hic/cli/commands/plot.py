"""``napari-hic plot``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from napari_hic.cli import inputs
from napari_hic.cli.figures import plots_of, write_region
from napari_hic.cli.folder import Folder, Output, check_not_input
from napari_hic.cli.outputs import FIGURE_FORMATS, add_force
from napari_hic.cli.terminal import OK, UsageError, complain, say, watched
from napari_hic.io.opening_maps import map_of
from napari_hic.io.projects.store import is_saved_work
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.names import file_title
from napari_hic.model.region import list_names
from napari_hic.plots.color_scale import CONTACT_COLORMAPS
from napari_hic.studies.running.piece import Piece


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="A contact map, or saved work.")
    parser.add_argument(
        "overlays",
        nargs="*",
        metavar="OVERLAY",
        help="Tracks, domains, loops or saved work to draw with the map.",
    )
    group = parser.add_argument_group("what to draw")
    group.add_argument("-r", "--region", help="A chromosome or a part, such as chr10:89M-92M.")
    inputs.add_bin_size(group)
    group.add_argument("--cell", help="The cell, in a file of single cells.")
    group.add_argument("--triangle", action="store_true", help="Lay the diagonal flat.")
    group.add_argument(
        "--colormap",
        choices=CONTACT_COLORMAPS,
        default=next(iter(CONTACT_COLORMAPS)),
        help="The map's colors. (default: %(default)s)",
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
        (_plot_saved if is_saved_work(arguments.file) else _plot_map)(arguments)
    return OK


def _plot_map(arguments: Namespace) -> None:
    title = file_title(arguments.file)
    path = Path(arguments.output or f"{title}.{arguments.figures}").expanduser()
    if path.suffix[1:].lower() not in FIGURE_FORMATS:
        raise UsageError(f"--output must end in .{' or .'.join(FIGURE_FORMATS)}.")
    if path.exists() and not arguments.force:
        raise HicError(f"{path} exists; name another with --output, or add --force to replace it.")
    normalization, regions = inputs.normalization_of(arguments), [arguments.region or ""]
    source = inputs.open_for(
        arguments.file, inputs.file_options(arguments), list(filter(None, regions))
    )
    opened = map_of([source], cells=(arguments.cell,) if arguments.cell else ())
    if len(opened.cells) > 1:
        raise MissingArgumentError(
            f"Give a cell: the file has {list_names(opened.cells)}.", ("cell",)
        )
    check_not_input([path], [arguments.file, *arguments.overlays])
    shown = opened.bins(arguments.region, inputs.bin_size_for(opened, arguments))
    # The whole chromosome is balanced, as in the window, so that the colors mean the same.
    whole = shown if arguments.counts else opened.bins(shown.chrom, shown.bin_size)
    piece = Piece(opened, whole, next(iter(opened.cells), None), normalization)
    entries = []
    for overlay in arguments.overlays:
        held = inputs.entries_in(overlay, [opened])
        if not (fitting := [one for one in held if opened.shows(one, shown.chrom, piece.cell)]):
            complain(f"Nothing in {Path(overlay).name} belongs on {shown.chrom} of this map.")
        entries += fitting
    title = ", ".join(filter(None, (title, piece.cell)))
    style = {"title": title, "triangle": arguments.triangle, "colormap": arguments.colormap}
    write_region(path, piece.balanced(), entries, shown.region, **style)
    say(f"Wrote {path}.")


def _plot_saved(arguments: Namespace) -> None:
    if arguments.overlays or arguments.region:
        raise UsageError("To draw a region, name the map first and the saved work after it.")
    name = arguments.output or f"{file_title(arguments.file)}_plots"
    files = [
        Output((entry.chrom, entry.name, title), f".{arguments.figures}", write)
        for entry in inputs.entries_in(arguments.file, ())
        for title, write in plots_of(entry.value).items()
    ]
    if not files:
        raise HicError("These results have no plots of their own; name their map before them.")
    with Folder(Path(name).expanduser(), arguments.force, [arguments.file]).held() as folder:
        say(f"Wrote {folder.write(files)} files to {folder.path}.")
