"""``napari-hic plot``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from napari_hic.cli import inputs
from napari_hic.cli.figures import plots_of, write_region
from napari_hic.cli.outputs import FIGURE_FORMATS, Folder, add_force
from napari_hic.cli.terminal import OK, UsageError, say, watched
from napari_hic.io.annotations.read import read_annotation
from napari_hic.io.each_chromosome import Piece
from napari_hic.io.projects.store import is_saved_work, load
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.names import file_title
from napari_hic.model.project import Entry, Project
from napari_hic.plots.color_scale import CONTACT_COLORMAPS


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
    read, regions = inputs.reader(arguments), [arguments.region] if arguments.region else []
    source = inputs.open_for(arguments.file, inputs.file_options(arguments), regions)
    shown = source.bins(arguments.region, arguments.bin_size)
    entries = [entry for overlay in arguments.overlays for entry in _entries(overlay)]
    for entry in entries:
        if isinstance(entry.value, Annotation):
            entry.value.check_fits(source.chromosomes, lengths_known=source.lengths_known)
    # The whole chromosome is balanced, as in the window, so that the colors mean the same.
    whole = shown if arguments.counts else source.bins(shown.chrom, shown.bin_size)
    contacts = read(Piece(whole, source, arguments.cell))
    style = {"title": title, "triangle": arguments.triangle, "colormap": arguments.colormap}
    write_region(path, contacts, entries, shown.region, **style)
    say(f"Wrote {path}.")


def _plot_saved(arguments: Namespace) -> None:
    if arguments.overlays or arguments.region:
        raise UsageError("To draw a region, name the map first and the saved work after it.")
    name = arguments.output or f"{file_title(arguments.file)}_plots"
    folder = Folder(Path(name).expanduser(), arguments.force)
    folder.check_free()
    files = [
        (f"{folder.stem((entry.chrom, entry.name, title))}.{arguments.figures}", write)
        for entry in _entries(arguments.file)
        for title, write in plots_of(entry.value).items()
    ]
    if not files:
        raise HicError("These results have no plots of their own; name their map before them.")
    folder.create()
    say(f"Wrote {folder.write_files(files)} files to {folder.path}.")


def _entries(path: str) -> tuple[Entry, ...]:
    found = load(path) if is_saved_work(path) else read_annotation(path)
    return found.entries if isinstance(found, Project) else (Entry(file_title(path), found),)
