"""The folder that a subcommand fills with a project, tables and figures."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from napari_hic.cli.terminal import complain
from napari_hic.io.each_chromosome import Piece
from napari_hic.io.exports.formats import SUFFIXES, export, export_formats
from napari_hic.io.exports.methods_text import methods_text
from napari_hic.io.projects.store import SUFFIX, save
from napari_hic.io.safe_writing import write_text, writing
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.names import file_stem, file_title, unused_name
from napari_hic.model.project import Entry, MapFiles, Project
from napari_hic.model.runtime.progress import report

FIGURE_FORMATS = ("pdf", "svg", "png")
PROJECT = f"project{SUFFIX}"

_PARTS = ".napari-hic-parts"


class Made(NamedTuple):
    """One result. ``label`` tells it from others with its title on its chromosome."""

    title: str
    label: tuple[str, ...]
    map: str
    piece: Piece
    value: Result

    @property
    def name(self) -> str:
        return f"{self.title} ({', '.join(self.label)})" if self.label else self.title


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
    group.add_argument("-f", "--force", action="store_true", help="Replace files of the same name.")


@dataclass
class Folder:
    path: Path
    force: bool
    suffixes: Sequence[str] = ()
    figures: str = "none"
    _names: set[str] = field(default_factory=set)
    _is_new: bool = False

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> "Folder":
        name = arguments.output or f"{file_title(arguments.files[0])}_{arguments.command}"
        return cls(Path(name).expanduser(), arguments.force, arguments.formats, arguments.figures)

    @property
    def parts(self) -> Path:
        """Where finished pieces wait until the whole run is."""
        return self.path / _PARTS

    def check_free(self) -> None:
        with writing(self.path):
            if self.path.exists() and not self.path.is_dir():
                raise HicError(f"{self.path} is a file; --output names a folder.")
            held = self.path.iterdir() if self.path.exists() else ()
            if not self.force and any(not file.name.startswith(".") for file in held):
                raise HicError(
                    f"The folder {self.path} is not empty; name another with --output, "
                    "or add --force to replace files in it."
                )

    def create(self, *, parts: bool = False) -> None:
        with writing(self.path):
            self._is_new = not self.path.exists()
            (self.parts if parts else self.path).mkdir(parents=True, exist_ok=True)

    def remove_if_empty(self) -> None:
        with suppress(OSError):
            self.parts.rmdir()
            if self._is_new:
                self.path.rmdir()

    def write(self, maps: Sequence[MapFiles], made: Sequence[Made]) -> int:
        """The project, the methods, the exports and the figures. Gives the number of files."""
        if not made:
            return 0
        entries = tuple(Entry(one.name, one.value, one.piece.bins.chrom, one.map) for one in made)
        bins = made[0].piece.bins
        view = {"map": made[0].map, "chrom": bins.chrom, "bin_size": bins.bin_size}
        files: list[tuple[str, Callable[[Path], object]]] = [
            (PROJECT, partial(save, Project(tuple(maps), entries, view))),
            # One chromosome stands for all. The project has each one's own choices of settings.
            ("methods.txt", lambda path: write_text(methods_text(made[0].value), path)),
        ]
        namesakes: dict[tuple[str, ...], list[Result]] = {}
        for one in made:
            namesakes.setdefault((*one.label, one.title), []).append(one.value)
        for words, values in namesakes.items():
            stem = self.stem(words)
            for suffix in self.suffixes:
                if fitting := [value for value in values if suffix in export_formats(value)]:
                    files.append((stem + suffix, partial(export, fitting)))
        if self.figures != "none":
            from napari_hic.cli.figures import figures_of_made

            files += [
                (f"{self.stem((*one.label, one.piece.bins.chrom, title))}.{self.figures}", write)
                for one in made
                for title, write in figures_of_made(
                    one.value, one.piece, one.title, one.name
                ).items()
            ]
        return self.write_files(files)

    def write_files(self, files: Sequence[tuple[str, Callable[[Path], object]]]) -> int:
        """A file that fails does not stop the others, but it fails the run."""
        failed = 0
        for done, (name, write) in enumerate(files):
            report("Writing", done, len(files))
            try:
                write(self.path / name)
            except HicError as error:
                complain(f"{name}: {error}")
                failed += 1
        if failed:
            raise HicError(f"{failed} of the {len(files)} files in {self.path} were not written.")
        return len(files)

    def stem(self, words: Iterable[str]) -> str:
        """A file name that is new, also where case is ignored."""
        stem = file_stem(*words)
        free = unused_name(stem.lower(), self._names, "_")
        self._names.add(free)
        return stem + free[len(stem) :]


def _suffixes(text: str) -> list[str]:
    suffixes = [f".{word.strip().lstrip('.').lower()}" for word in text.split(",")]
    if suffixes == [".none"]:
        return []
    if unknown := set(suffixes).difference(SUFFIXES):
        known = ", ".join(suffix[1:] for suffix in SUFFIXES)
        raise argparse.ArgumentTypeError(f"'{min(unknown)[1:]}' is none of {known}")
    return list(dict.fromkeys(suffixes))
