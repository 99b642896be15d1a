"""Opening whatever the user drops or picks: a map, cells, an annotation or a project."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QWidget

from napari_hic.gui.files.projects import Projects
from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.session import Session
from napari_hic.gui.widgets import dialogs
from napari_hic.io.annotations.read import is_annotation, read_annotation
from napari_hic.io.opening_maps import open_map
from napari_hic.io.projects.store import is_saved_work
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError, MissingArgumentError
from napari_hic.studies.running.open_map import OpenMap

FEWEST_TO_STACK = 3


class Opener:
    """Files are read on a worker, since a text file may take a while."""

    def __init__(self, session: Session, projects: Projects, parent: QWidget) -> None:
        self._session, self._projects, self._parent = session, projects, parent
        self._waiting: list[Annotation] = []
        self._questions: list[tuple[Sequence[str], dict[str, Any], MissingArgumentError]] = []
        session.workspace.changed.connect(self._add_waiting_annotations)

    def open_each(self, paths: Sequence[str]) -> None:
        """Files that come together. Several maps may be single cells, so the user is asked."""
        if len(paths) < FEWEST_TO_STACK:
            self._open_together(paths, [])
            return
        done = partial(self._open_together, paths)
        job = Job("Opening", lambda: list(filter(holds_map, paths)), done)
        self._session.runner.start(f"sort {paths}", job)

    def _open_together(self, paths: Sequence[str], maps: list[str]) -> None:
        if len(maps) >= FEWEST_TO_STACK:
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
        label = f"Opening {Path(paths[0]).name}"
        done = self._session.guarded(partial(self._add, paths, options or {}))
        self._session.say("")
        self._session.runner.start(
            f"open {paths}", Job(label, partial(_read, paths, options), done)
        )

    def _add(self, paths: Sequence[str], options: dict[str, Any], found: Any) -> None:
        workspace = self._session.workspace
        if isinstance(found, MissingArgumentError):
            self._questions.append((paths, options, found))
            if len(self._questions) == 1:  # Otherwise a dialog is open, and this one waits.
                self._ask()
        elif isinstance(found, OpenMap):
            workspace.open(workspace.unused(found))
        elif isinstance(found, Annotation):
            self._waiting.append(found)
            self._session.say(
                "" if workspace.map else f"{found.name} will show once a map is open."
            )
            self._add_waiting_annotations()
        else:
            self._projects.open(Path(paths[0]))

    def _ask(self) -> None:
        """One question at a time. Cancel also gives up the files that wait."""
        while self._questions:
            paths, options, lack = self._questions[0]
            reason = str(lack).split("; give")[0].removesuffix(".") + "."  # The form says the rest.
            if len(paths) > 1:
                reason += f" The answers hold for all {len(paths):,} files."
            asked = [*lack.arguments, *["start"] * ("chrom" in lack.arguments)]
            if answers := dialogs.ask_missing(self._parent, reason, asked):
                self.open(paths, options | answers)
            self._questions = self._questions[1:] if answers else []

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


def holds_map(path: str) -> bool:
    return not (is_saved_work(path) or is_annotation(path))


def _read(paths: Sequence[str], options: dict[str, Any] | None) -> Any:
    """A map, an annotation, the question to ask first, or None for saved work."""
    if len(paths) == 1 and not holds_map(paths[0]):
        return None if is_saved_work(paths[0]) else read_annotation(paths[0])
    try:
        return open_map(paths, options)
    except MissingArgumentError as question:
        return question
