"""What a subcommand writes: a project, the methods text, exports and figures."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from napari_hic.cli.folder import Output
from napari_hic.io.exports.cool import keeps_contacts_between
from napari_hic.io.exports.formats import SUFFIXES, export, export_formats
from napari_hic.io.exports.methods_text import methods_text
from napari_hic.io.safe_writing import write_text
from napari_hic.model.contacts import ContactMap
from napari_hic.model.history import BinnedResult, Result
from napari_hic.model.work.identity import named
from napari_hic.model.work.project import Entry, MapFiles, Project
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


def project_of(
    made: Sequence[Made], maps: Sequence[MapFiles], pieces: Sequence[Piece], *, chose_size: bool
) -> Project:
    """``pieces`` are those of all runs, with the reference condition first.

    Where the analysis ``chose_size`` itself, the window leaves the next one to choose too.
    """
    names = {files.id: files.name for files in maps}
    entries = named([entry for one in made for entry in one.entries], names)
    view: dict[str, Any] = {"map": next(iter(names), ""), "chrom": entries[0].chrom}
    if conditions := {piece.map.id: piece.condition for piece in pieces if piece.condition}:
        view |= {"conditions": conditions, "reference": pieces[0].condition}
    if not chose_size and isinstance(first := entries[0].value, BinnedResult):
        view["bin_size"] = first.bins.bin_size
    return Project(tuple(maps), tuple(entries), view)


def methods_output(results: Sequence[Result]) -> Output:
    """A paragraph with its references for each result."""
    return Output(
        ("methods",), ".txt", lambda path: write_text("\n".join(map(methods_text, results)), path)
    )


def outputs_of(
    made: Sequence[Made],
    project: Project,
    arguments: argparse.Namespace,
    tell: Callable[[str], object],
) -> Iterator[Output]:
    namesakes: dict[tuple[str, ...], list[tuple[Result, Piece | None]]] = {}
    for one in made:
        for entry in one.entries:
            namesakes.setdefault((*one.label, entry.title), []).append((entry.value, one.piece))
    for words, alike in namesakes.items():
        for suffix in arguments.formats:
            if fitting := [value for value, _ in alike if suffix in export_formats(value)]:
                between = _between(fitting, alike[0][1], tell) if suffix == ".cool" else {}
                yield Output(words, suffix, partial(export, fitting, **between))
    if arguments.figures == "none":
        return
    from napari_hic.cli.figures import figures_of_run  # matplotlib is slow to load.

    on_show = iter(project.entries)
    for one in made:
        own = [next(on_show) for _ in one.entries]
        for title, write in figures_of_run(own, one.piece).items():
            words = tuple(filter(None, (*one.label, own[0].chrom, title)))
            yield Output(words, f".{arguments.figures}", write)


def _between(
    results: Sequence[Result], piece: Piece | None, tell: Callable[[str], object]
) -> dict[str, Any]:
    """Where a cooler's contacts between chromosomes come from, if it can have them."""
    maps = [result for result in results if isinstance(result, ContactMap)]
    if (
        piece
        and len(piece.map.sources) == 1
        and not piece.is_stack
        and keeps_contacts_between(maps)
    ):
        return {"between": piece.map.source, "cell": piece.cell}
    if len(maps) > 1:
        tell("The cooler holds each chromosome alone: contacts between them are left out.")
    return {}


def _suffixes(text: str) -> list[str]:
    suffixes = [f".{word.strip().lstrip('.').lower()}" for word in text.split(",")]
    if suffixes == [".none"]:
        return []
    if unknown := set(suffixes).difference(SUFFIXES):
        known = ", ".join(suffix[1:] for suffix in SUFFIXES)
        raise argparse.ArgumentTypeError(f"'{min(unknown)[1:]}' is none of {known}")
    return list(dict.fromkeys(suffixes))
