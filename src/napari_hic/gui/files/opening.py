"""Opening whatever the user drops or picks: maps, cells, samples, an annotation or a project."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from psygnal import Signal
from qtpy.QtWidgets import QWidget

from napari_hic.gui.files import layout_dialog
from napari_hic.gui.files.projects import Projects
from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.session import Session
from napari_hic.gui.widgets import dialogs
from napari_hic.io.annotations.read import is_annotation, read_annotation
from napari_hic.io.opening_maps import map_of, open_map
from napari_hic.io.projects.store import SUFFIX, is_saved_work
from napari_hic.io.read import open_source
from napari_hic.io.sample_sheet import is_sample_sheet, naming, read_sample_sheet
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError, MissingArgumentError, UnknownLayoutError
from napari_hic.model.names import distinct_titles
from napari_hic.plots.layout.short_names import short_name
from napari_hic.studies.conditions.naming import names_replicates
from napari_hic.studies.running.open_map import OpenMap

FEWEST_TO_STACK = 3
_STATING = {"format", "columns"}


class Opener:
    """Files are read on a worker, since a text file may take a while.

    ``got_samples`` fires when a sample sheet is opened, or maps that are named as replicates.
    """

    got_samples = Signal()

    def __init__(self, session: Session, projects: Projects, parent: QWidget) -> None:
        self._session, self._projects, self._parent = session, projects, parent
        self._waiting: list[Annotation] = []
        self._questions: list[tuple[Sequence[str], dict[str, Any], HicError]] = []
        self._known: tuple[object, set[str]] = session.workspace.project, set()
        session.workspace.changed.connect(self._tell_of_new_map)
        session.workspace.changed.connect(self._add_waiting_annotations)

    def open_each(self, paths: Sequence[str]) -> None:
        """Files that come together. Several maps may be single cells, so the user is asked."""
        if saved := list(filter(is_named_as_project, paths)):
            rest = [path for path in paths if path not in saved]
            self._session.say("")
            self._projects.open(*map(Path, saved), then=partial(self._open_missing, rest))
            return
        if len(paths) < FEWEST_TO_STACK:
            self._open_together(paths, [])
            return
        done = partial(self._open_together, paths)
        job = Job("Opening", lambda: list(filter(holds_map, paths)), done)
        self._session.runner.start(f"sort {paths}", job)

    def _open_missing(self, paths: Sequence[str]) -> None:
        """A map that came with its project is open already."""
        maps = self._session.workspace.files.values()
        known = {Path(path).resolve() for one in maps if one.files for path in one.files.paths}
        self.open_each([path for path in paths if Path(path).resolve() not in known])

    def _open_together(self, paths: Sequence[str], maps: list[str]) -> None:
        if len(maps) >= FEWEST_TO_STACK and names_replicates(distinct_titles(maps)):
            self.got_samples.emit()
        elif len(maps) >= FEWEST_TO_STACK:
            question = f"Are these {len(maps):,} maps single cells?"
            answers = ["Yes, stack them", "No, open each"]
            if (answer := dialogs.ask_choice(self._parent, question, answers)) is None:
                return
            if answer == answers[0]:
                self.open(maps)
                paths = sorted(set(paths) - set(maps))
        for path in paths:
            self.open([path])

    def open(self, paths: Sequence[str], options: dict[str, Any] | None = None) -> None:
        """Several ``paths`` are single cells, to be stacked."""
        if not paths:
            return
        label, options = f"Opening {Path(paths[0]).name}", options or {}
        done = self._session.guarded(partial(self._add, paths, options))
        self._session.say("")
        self._session.runner.start(
            f"open {paths}", Job(label, partial(_read, paths, options), done)
        )

    def open_as(self) -> None:
        """The user says what the files are, rather than leaving that to their content."""
        paths = dialogs.ask_open_paths(self._parent, "Open as")
        if paths and (stated := layout_dialog.ask_layout(self._parent, paths[0])):
            for path in paths:
                self.open([path], stated)

    def _add(self, paths: Sequence[str], options: dict[str, Any], found: Any) -> None:
        session, workspace = self._session, self._session.workspace
        if isinstance(found, HicError):
            self._questions.append((paths, options, found))
            if len(self._questions) == 1:  # Otherwise a dialog is open, and this one waits.
                self._ask()
        elif isinstance(found, OpenMap):
            workspace.open(workspace.unused(found))
        elif isinstance(found, dict):
            session.samples.open_sheet(found)
            self.got_samples.emit()
        elif isinstance(found, Annotation):
            self._waiting.append(found)
            session.say(f"{found.name} will show once a map is open.")
            self._add_waiting_annotations()
        else:
            self._projects.open(Path(paths[0]))

    def _ask(self) -> None:
        """One question at a time. Cancel also gives up the files that wait."""
        while self._questions:
            paths, options, doubt = self._questions[0]
            reason = str(doubt) + f" The answer holds for all {len(paths):,} files." * (
                len(paths) > 1
            )
            if isinstance(doubt, MissingArgumentError):
                asked = [*doubt.arguments, *["start"] * ("chrom" in doubt.arguments)]
                answers = dialogs.ask_missing(self._parent, reason, asked)
            else:
                options = {name: value for name, value in options.items() if name not in _STATING}
                answers = layout_dialog.ask_layout(self._parent, paths[0], reason)
            if answers:
                self.open(paths, options | answers)
            else:
                self._session.complain(str(doubt))
            self._questions = self._questions[1:] if answers else []

    def _tell_of_new_map(self) -> None:
        """Whoever opened it, the user hears what it was taken for."""
        workspace, known = self._session.workspace, self._known
        self._known = workspace.project, set(workspace.files)
        for new in workspace.files.keys() - known[1] if known[0] is workspace.project else ():
            if not (opened := workspace.files[new]).replicates:
                name = workspace.name_of(opened)
                self._session.say(f"Opened {name} as {opened.source.described}.")

    def _add_waiting_annotations(self) -> None:
        """An annotation is checked against the map, but may be read before it."""
        workspace = self._session.workspace
        while self._waiting and (home := workspace.shown.home) is not None:
            annotation = self._waiting.pop(0)
            try:
                home.check_fits(annotation)
            except HicError as error:
                self._session.complain(str(error))
            else:
                self._session.saved.add(annotation.name, annotation)
                held = f"{len(annotation.table):,} rows of {annotation.kind}"
                self._session.say(
                    f"Opened {short_name(annotation.name)} as {annotation.described}: {held}."
                )


def is_named_as_project(path: str) -> bool:
    return path.lower().endswith(SUFFIX)


def holds_map(path: str, **stated: Any) -> bool:
    return not (is_saved_work(path) or is_sample_sheet(path) or is_annotation(path, **stated))


def _read(paths: Sequence[str], options: dict[str, Any]) -> Any:
    """A map, a sheet's maps, an annotation, the question to ask first, or None for saved work."""
    if len(paths) == 1 and is_sample_sheet(paths[0]):
        return _maps_in_sheet(paths[0])
    stated = {name: options[name] for name in options.keys() & _STATING}
    try:
        if len(paths) > 1 or holds_map(paths[0], **stated):
            return open_map(paths, options)
        return None if is_saved_work(paths[0]) else read_annotation(paths[0], **stated)
    except (MissingArgumentError, UnknownLayoutError) as question:
        return question


def _maps_in_sheet(path: str) -> dict[OpenMap, str]:
    """Each with its condition."""
    found = {}
    for row in read_sample_sheet(path):
        with naming(row):
            found[map_of([open_source(row.path)], name=row.sample)] = row.condition
    return found
