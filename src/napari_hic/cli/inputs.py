"""The options that say what to read, and how to normalize it."""

import argparse
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from napari_hic.cli.options import Options
from napari_hic.cli.terminal import UsageError
from napari_hic.io.each_chromosome import Piece, pieces_of, stacked_pieces
from napari_hic.io.projects.moved_files import map_files
from napari_hic.io.read import open_source, read
from napari_hic.matrix.normalize import normalize
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.names import map_title, unused_name
from napari_hic.model.project import MapFiles
from napari_hic.model.region import parse_length
from napari_hic.model.runtime.parameters import help_of
from napari_hic.model.source import Source

NORMALIZATION = Options.of("normalization", normalize, prefix="norm_")

_FILE_OPTIONS = {
    "chrom": "NAME",
    "bin_table": "FILE",
    "stored_bin_size": "LENGTH",
    "start": "POSITION",
}
# A comma divides regions, unless it groups the digits of a position.
_BETWEEN_REGIONS = re.compile(r",(?!\d{3}(?![\d:]))")


class Input(NamedTuple):
    files: MapFiles
    pieces: list[Piece]


def add_file_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for files that do not describe themselves")
    helps = help_of(read)
    for name, metavar in _FILE_OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=helps[name])


def add_bin_size(group: Any) -> None:
    text = "The bin size, such as 100kb: one that the file stores, or a multiple of it."
    group.add_argument("-b", "--bin-size", type=_length, metavar="LENGTH", help=text)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="Contact maps or single cells.")
    group = parser.add_argument_group("what to analyze")
    group.add_argument(
        "-r",
        "--region",
        action="append",
        help="A chromosome, several (chr1,chr2) or a part (chr10:89M-92M). It may be given more "
        "than once. (default: all chromosomes)",
    )
    add_bin_size(group)
    group.add_argument(
        "--cell", action="append", help="A cell to take, more than once if need be. (default: all)"
    )
    group.add_argument(
        "--stack",
        action="store_true",
        help="Take the cells of all files together: assess scores each against the rest, and the "
        "other subcommands work on their sum. Otherwise each is analyzed on its own.",
    )
    add_file_options(parser)


def file_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings of `open_source`."""
    given = {name: getattr(arguments, name) for name in (*_FILE_OPTIONS, "bin_size")}
    return {name: value for name, value in given.items() if value is not None}


def open_inputs(arguments: argparse.Namespace, *, stack_cells: bool = False) -> list[Input]:
    """Every file is opened first, so that a mistyped name stops the run before it starts."""
    regions = [
        region.strip()
        for text in arguments.region or ()
        for region in _BETWEEN_REGIONS.split(text)
        if region.strip()
    ]
    if arguments.region and not regions:
        raise UsageError("--region is empty.")
    options, wanted = file_options(arguments), (regions, arguments.bin_size, arguments.cell or ())
    sources = [open_for(path, options, regions) for path in dict.fromkeys(arguments.files)]
    inputs: list[Input] = []
    for group in [sources] if arguments.stack else [[source] for source in sources]:
        paths = [source.path for source in group]
        if arguments.stack or (stack_cells and len(group[0].cells) > 1):
            pieces = list(stacked_pieces(group, *wanted))
        else:
            pieces = list(pieces_of(group[0], *wanted))
        name = unused_name(map_title(paths), {other.files.name for other in inputs})
        files = map_files(name, paths, group[0].options)
        inputs.append(Input(replace(files, cells=tuple(arguments.cell or ())), pieces))
    return inputs


def add_normalization(
    parser: argparse.ArgumentParser, options: Options = NORMALIZATION, *, counts: bool = False
) -> None:
    """``counts`` offers the values as they are stored, too."""
    group = options.add_to(parser)
    text = "Use a normalization that the file stores, such as KR or weight, instead."
    group.add_argument("--weights", metavar="NAME", help=text)
    if counts:
        group.add_argument("--counts", action="store_true", help="Do not normalize at all.")


def reader(
    arguments: argparse.Namespace, options: Options = NORMALIZATION
) -> Callable[[Piece], ContactMap]:
    """What gives a piece's map, normalized as the options say."""
    weights, counts = arguments.weights, getattr(arguments, "counts", False)
    if weights is not None and (counts or getattr(arguments, "stack", False)):
        raise UsageError(f"--weights does not go with {'--counts' if counts else '--stack'}.")
    if counts or weights is not None:
        options.refuse(arguments, f"does not go with {'--counts' if counts else '--weights'}")
        return lambda piece: piece.read(weights)
    settings = options.values(arguments)
    return lambda piece: normalize(piece.read(), **settings)


def open_for(path: str, options: dict[str, Any], regions: list[str]) -> Source:
    """As in `read`, a single region names the chromosome of a file that does not."""
    try:
        return open_source(path, **options)
    except MissingArgumentError as error:
        if "chrom" not in error.arguments or len(regions) != 1:
            raise
        return open_source(path, chrom=regions[0].partition(":")[0], **options)


def _length(text: str) -> int:
    try:
        return parse_length(text)
    except HicError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
