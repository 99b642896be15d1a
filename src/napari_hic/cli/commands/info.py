"""``napari-hic info``."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from napari_hic.cli.inputs import add_bin_size, add_file_options, file_options
from napari_hic.cli.terminal import OK, UsageError, say
from napari_hic.io.annotations.read import is_annotation, read_annotation
from napari_hic.io.exports.methods_text import methods_text
from napari_hic.io.exports.replay_script import replay_script
from napari_hic.io.projects.moved_files import changed_paths, missing_paths
from napari_hic.io.projects.store import is_saved_work, load
from napari_hic.io.read import open_source
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.region import format_length, list_names
from napari_hic.model.source import Source
from napari_hic.model.work.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="Maps, tracks or saved work.")
    group = parser.add_argument_group("for saved work").add_mutually_exclusive_group()
    for option, what in (("--methods", "methods paragraph"), ("--script", "Python script")):
        text = f"Print the {what} of the result with this number in the list. (default: 1)"
        group.add_argument(option, type=int, nargs="?", const=1, metavar="N", help=text)
    add_bin_size(parser)
    add_file_options(parser)


def run(arguments: Namespace) -> int:
    for number, tell in ((arguments.methods, methods_text), (arguments.script, replay_script)):
        if number is not None:
            if len(arguments.files) > 1:
                raise UsageError("--methods and --script take one file.")
            say(tell(_numbered(load(arguments.files[0]), number)).rstrip())
            return OK
    stated = {"format": arguments.format, "columns": arguments.columns}
    for path in arguments.files:
        if is_saved_work(path):
            lines = _of_saved(load(path))
        elif is_annotation(path, **stated):
            lines = _of_saved(read_annotation(path, **stated))
        else:
            lines = _of_source(open_source(path, **file_options(arguments)))
        say("\n  ".join([path, *lines]))
    return OK


def _numbered(saved: Result, number: int) -> Result:
    results = [entry.value for entry in saved.entries] if isinstance(saved, Project) else [saved]
    if not 1 <= number <= len(results):
        raise HicError(f"There is no result {number}; the file holds {len(results)}.")
    return results[number - 1]


def _of_source(source: Source) -> Iterator[str]:
    yield f"Read as {source.described}"
    for size in source.resolutions:
        weights = source.weight_names(size)
        yield f"Bins of {format_length(size)}" + (
            f", weights: {list_names(weights)}" * bool(weights)
        )
    if source.cells:
        yield f"{len(source.cells):,} cells: {list_names(source.cells)}"
    yield from map(str, source.chromosomes.values())


def _of_saved(saved: Result) -> Iterator[str]:
    if not isinstance(saved, Project):
        yield saved.summary
        yield from str(saved.history).splitlines()
        return
    states = dict.fromkeys(missing_paths(saved), " (missing)")
    states |= dict.fromkeys(changed_paths(saved), " (changed since)")
    for files in saved.maps:
        yield f"Map {files.name}: {list_names(path + states.get(path, '') for path in files.paths)}"
    for number, entry in enumerate(saved.entries, 1):
        where = f" on {entry.chrom}" if entry.chrom else ""
        yield f"{number}. {entry.name}{where}: {entry.value.summary}"
