"""What a subcommand writes: a project, the methods text, exports and figures."""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from napari_hic.cli.folder import Output
from napari_hic.io.exports.formats import SUFFIXES, export, export_formats
from napari_hic.io.exports.methods_text import methods_text
from napari_hic.io.safe_writing import write_text
from napari_hic.model.history import BinnedResult
from napari_hic.model.project import Entry, MapFiles, Project
from napari_hic.model.work.identity import named
from napari_hic.studies.running.piece import Piece

FIGURE_FORMATS = ("pdf", "svg", "png")


class Made(NamedTuple):
    """The results of one run. ``label`` tells them from the others on their chromosome."""

    entries: Sequence[Entry]
    label: tuple[str, ...]
    piece: Piece | None


def add_outputs(parser: argparse.ArgumentParser, formats: str, figures: str) -> None:
    group = parser.add_argument_group("what to write")
    group.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        help="A new or empty folder. (default: named after the first file and the subcommand)",
    )
    add_force(group)
    group.add_argument(
        "--formats",
        type=_suffixes,
        default=formats,
        metavar="NAME,...",
        help=f"Any of {', '.join(suffix[1:] for suffix in SUFFIXES)}, or none. Each result is "
        "written in those that suit it. (default: %(default)s)",
    )
    group.add_argument(
        "--figures",
        type=str.lower,
        choices=(*FIGURE_FORMATS, "none"),
        default=figures,
        help="The format of the figures. (default: %(default)s)",
    )


def add_force(group: Any) -> None:
    group.add_argument(
        "-f", "--force", action="store_true", help="Replace what an earlier run wrote there."
    )


def project_of(made: Sequence[Made], maps: Sequence[MapFiles]) -> Project:
    names = {files.id: files.name for files in maps}
    entries = named([entry for one in made for entry in one.entries], names)
    view: dict[str, Any] = {"map": next(iter(names), ""), "chrom": entries[0].chrom}
    if isinstance(first := entries[0].value, BinnedResult):
        view["bin_size"] = first.bins.bin_size
    return Project(tuple(maps), tuple(entries), view)


def outputs_of(
    made: Sequence[Made], project: Project, arguments: argparse.Namespace
) -> Iterator[Output]:
    first = project.entries[0].value
    # One chromosome stands for all. The project has each one's own choices of settings.
    yield Output(("methods",), ".txt", lambda path: write_text(methods_text(first), path))
    namesakes: dict[tuple[str, ...], list[Entry]] = {}
    for one in made:
        for entry in one.entries:
            namesakes.setdefault((*one.label, entry.title), []).append(entry)
    for words, alike in namesakes.items():
        for suffix in arguments.formats:
            if fitting := [e.value for e in alike if suffix in export_formats(e.value)]:
                yield Output(words, suffix, partial(export, fitting))
    if arguments.figures == "none":
        return
    from napari_hic.cli.figures import figures_of_run  # matplotlib is slow to load.

    on_show = iter(project.entries)
    for one in made:
        own = [next(on_show) for _ in one.entries]
        for title, write in figures_of_run(own, one.piece).items():
            yield Output((*one.label, own[0].chrom, title), f".{arguments.figures}", write)


def _suffixes(text: str) -> list[str]:
    suffixes = [f".{word.strip().lstrip('.').lower()}" for word in text.split(",")]
    if suffixes == [".none"]:
        return []
    if unknown := set(suffixes).difference(SUFFIXES):
        known = ", ".join(suffix[1:] for suffix in SUFFIXES)
        raise argparse.ArgumentTypeError(f"'{min(unknown)[1:]}' is none of {known}")
    return list(dict.fromkeys(suffixes))
