"""The options that say what to read, and how to normalize it."""

import argparse
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from napari_hic.cli.options import Options
from napari_hic.cli.terminal import UsageError
from napari_hic.io.opening_maps import map_of
from napari_hic.io.projects.store import is_saved_work, load
from napari_hic.io.read import open_source, read
from napari_hic.io.sample_sheet import SheetRow, is_sample_sheet, naming, read_sample_sheet
from napari_hic.io.text.layouts import LAYOUTS
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.model.names import distinct_titles, file_title
from napari_hic.model.paths import split_path
from napari_hic.model.region import list_names, parse_length
from napari_hic.model.runtime.parameters import help_of
from napari_hic.model.source import Source
from napari_hic.model.work.identity import moved
from napari_hic.model.work.project import Entry, Project
from napari_hic.studies.conditions.naming import guessed_reference
from napari_hic.studies.running.filing import identified, loaded_entries
from napari_hic.studies.running.open_map import OpenMap
from napari_hic.studies.running.piece import AS_STORED, Piece, pieces_of
from napari_hic.studies.running.workflow import Step, Workflow

NORMALIZATION = Options("normalization", Step("normalize", prefix="norm_"))

_FILE_OPTIONS = {
    "chrom": "NAME",
    "bin_table": "FILE",
    "stored_bin_size": "LENGTH",
    "start": "POSITION",
    "format": "NAME",
    "columns": "WORD,...",
}
_SHEET = "a CSV or TSV file with the columns sample, condition and path."
# A comma divides regions, unless it groups the digits of a position.
_BETWEEN_REGIONS = re.compile(r",(?!\d{3}(?![\d:]))")


def add_file_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for files that do not describe themselves")
    helps = help_of(read)
    helps["format"] += f" One of {', '.join(LAYOUTS)}."
    for name, metavar in _FILE_OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=helps[name])


def add_bin_size(group: Any) -> None:
    text = "The bin size, such as 100kb: one that the file stores, or a multiple of it."
    text += " (default: the file's only one, or else one that suits the analysis)"
    group.add_argument("-b", "--bin-size", type=_length, metavar="LENGTH", help=text)


def add_inputs(parser: argparse.ArgumentParser, workflow: Workflow) -> None:
    if workflow.maps == "conditions":
        parser.add_argument("files", nargs=1, metavar="SHEET", help=f"A sample sheet: {_SHEET}")
        text = "The condition that the others are compared with. (default: one that is named like "
        parser.add_argument("--reference", metavar="NAME", help=f"{text}a control, else the first)")
    else:
        text = f"Contact maps, single cells, or a sample sheet: {_SHEET}"
        parser.add_argument("files", nargs="+", metavar="FILE", help=text)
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
        help="Take the cells of all files together: the smoothing checks score each against the "
        "rest, and the other analyses of a map work on their sum. Otherwise each is on its own.",
    )
    add_file_options(parser)


def file_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings of `open_source`."""
    given = {name: vars(arguments)[name] for name in (*_FILE_OPTIONS, "bin_size")}
    return {name: value for name, value in given.items() if value is not None}


def open_pieces(arguments: argparse.Namespace, workflow: Workflow) -> list[list[Piece]]:
    """The pieces of each map. All are opened first, so that a mistyped name stops the run early."""
    options, typed = file_options(arguments), arguments.region or []
    samples = _samples(arguments, workflow)
    sources = [_open_sample(sample, options, typed) for sample in samples]
    regions = [region for text in typed for region in _regions_in(text, sources)]
    if typed and not regions:
        raise UsageError("--region is empty.")
    is_stack, cells = arguments.stack or workflow.cells == "only", tuple(arguments.cell or ())
    if is_stack:
        maps, conditions = [map_of(sources, cells=cells)], [""]
    else:
        titles = distinct_titles([source.path for source in sources])
        maps = [
            map_of([one], name=sample.sample or title, cells=cells)
            for one, sample, title in zip(sources, samples, titles, strict=True)
        ]
        conditions = [sample.condition for sample in samples]

    def pieces(opened: OpenMap, condition: str) -> list[Piece]:
        assert opened.files is not None
        together = is_stack or (workflow.cells == "together" and len(opened.cells) > 1)
        own = pieces_of(opened, regions, bin_size_for(opened, arguments), together=together)
        name = opened.files.name
        return [replace(piece, name=piece.cell or name, condition=condition) for piece in own]

    return list(map(pieces, maps, conditions))


def _samples(arguments: argparse.Namespace, workflow: Workflow) -> list[SheetRow]:
    """A sample sheet's rows, with the reference's first; or else a bare row for each file."""
    first, *others = paths = list(dict.fromkeys(arguments.files))
    is_sheet = not others and is_sample_sheet(first)
    if not (is_sheet or workflow.maps == "conditions"):
        return [SheetRow("", "", path) for path in paths]
    rows = read_sample_sheet(first)
    known = {row.condition.casefold(): row.condition for row in rows}
    wanted = vars(arguments).get("reference") or guessed_reference(known.values())
    if (reference := known.get(wanted.casefold())) is None:
        raise UsageError(
            f"There is no condition '{wanted}'; there are {list_names(known.values())}."
        )
    if workflow.maps == "conditions" and len(known) < 2:
        raise HicError(f"All samples are of the condition “{reference}”; a comparison needs two.")
    return sorted(rows, key=lambda row: row.condition != reference)


def _open_sample(sample: SheetRow, options: dict[str, Any], regions: list[str]) -> Source:
    with naming(sample):
        return open_for(sample.path, options, regions)


def bin_size_for(opened: OpenMap, arguments: argparse.Namespace) -> int:
    stored = opened.source.resolutions
    return int(arguments.bin_size or (opened.default_bin_size if stored[1:] else stored[0]))


def _regions_in(text: str, sources: Sequence[Source]) -> list[str]:
    if any({text, text.rpartition(":")[0]} & source.chromosomes.keys() for source in sources):
        return [text]  # A chromosome's own name may hold a comma.
    return [region.strip() for region in _BETWEEN_REGIONS.split(text) if region.strip()]


def entries_in(path: str, maps: Sequence[OpenMap]) -> list[Entry]:
    """A track, or the results of saved work. Those that came from one of the maps know that.

    ``project.hicproj::Loops`` gives only the results of that name.
    """
    from napari_hic.io.annotations.read import read_annotation  # It needs pandas, which is slow.

    file, name = split_path(path)
    found = load(file) if is_saved_work(file) else read_annotation(path)
    if not isinstance(found, Project):
        for opened in maps if isinstance(found, Annotation) else ():
            opened.check_fits(found)
        return loaded_entries(file_title(file), found, next(iter(maps), None))
    entries, opened_as = (
        identified(found, ()),
        {one.files.paths: one.id for one in maps if one.files},
    )
    for files in found.maps:
        if files.paths in opened_as:
            entries = [moved(e, files.id or files.name, opened_as[files.paths]) for e in entries]
    return _called(name, entries, file) if name else entries


def _called(name: str, entries: Sequence[Entry], file: str) -> list[Entry]:
    chosen = [one for one in entries if name.lower() in (one.title.lower(), one.name.lower())]
    if not chosen:
        titles = list_names(dict.fromkeys(one.title or one.name for one in entries))
        raise HicError(f"{file} has no result called “{name}”; it has {titles}.")
    return chosen


def add_normalization(
    parser: argparse.ArgumentParser, options: Options = NORMALIZATION, *, counts: bool = False
) -> None:
    """``counts`` offers the values as they are stored, too."""
    group = options.add_to(parser)
    text = "Use a normalization that the file stores, such as KR or weight, instead."
    group.add_argument("--weights", metavar="NAME", help=text)
    if counts:
        group.add_argument("--counts", action="store_true", help="Do not normalize at all.")


def normalization_of(
    arguments: argparse.Namespace, options: Options = NORMALIZATION
) -> Mapping[str, Any]:
    """That of a `Piece`, as the options say."""
    weights, counts = arguments.weights, vars(arguments).get("counts")
    if weights is not None and (counts or vars(arguments).get("stack")):
        raise UsageError(f"--weights does not go with {'--counts' if counts else '--stack'}.")
    if not counts and weights is None:
        return options.values(arguments)
    options.refuse(arguments, f"does not go with {'--counts' if counts else '--weights'}")
    return AS_STORED if counts else {"weights": weights}


def open_for(path: str, options: dict[str, Any], regions: list[str]) -> Source:
    """As in `read`, a single region names the chromosome of a file that does not."""
    try:
        return open_source(path, **options)
    except MissingArgumentError as error:
        if (
            "chrom" not in error.arguments
            or len(regions) != 1
            or _BETWEEN_REGIONS.search(regions[0])
        ):
            raise
        return open_source(path, chrom=regions[0].partition(":")[0], **options)


def _length(text: str) -> int:
    try:
        return parse_length(text)
    except HicError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
