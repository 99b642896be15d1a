"""Saving the workspace as a project, opening one, and guarding unsaved work."""

from collections.abc import Callable
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtCore import QEvent, QObject, QTimer
from qtpy.QtWidgets import QWidget

from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.napari_internals import main_window
from napari_hic.gui.session import Session
from napari_hic.gui.state.open_maps import OpenMap
from napari_hic.gui.state.workspace import View, is_edited
from napari_hic.gui.widgets import dialogs
from napari_hic.io.projects.moved_files import changed_paths, missing_paths, relocated
from napari_hic.io.projects.store import SUFFIX, load, save
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.project import Entry, Project
from napari_hic.model.region import Region, list_names


class Projects(QObject):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session)
        self._session, self._parent = session, parent
        self._saved: list[Result] = []
        self._name = "project"
        self._may_close = False
        main_window(session.viewer).installEventFilter(self)

    def current(self) -> Project:
        session, workspace = self._session, self._session.workspace
        view, scale = asdict(workspace.view), session.map_layers.scale
        if (region := session.visible_region()) is not None and scale is not None:
            view |= {"start": region.start, "end": region.end, "limits": [scale.low, scale.high]}
        files = (opened.files for opened in workspace.files.values() if opened.files is not None)
        entries = map(session.result_layers.with_color, workspace.entries)
        return Project(tuple(files), tuple(entries), view)

    def save_as(self, *, wait: bool = False) -> bool:
        """False if the user thought better of it. ``wait`` is for a window that is closing."""
        path = dialogs.ask_save_path(self._parent, self._name, {SUFFIX: "Hi-C project"})
        if path is None:
            return False
        project = self.current()

        def done(_: None) -> None:
            self._saved, self._name = [entry.value for entry in project.entries], path.stem
            self._session.say(f"Saved {path.name}.")

        if wait:
            save(project, path)
            done(None)
        else:
            self._session.runner.start("save", Job("Saving", partial(save, project, path), done))
        return True

    def open(self, path: Path) -> None:
        """A project takes the workspace's place; a single saved result joins it."""
        done = self._session.guarded(partial(self._on_loaded, path))
        self._session.runner.start(
            "project", Job(f"Opening {path.name}", partial(load, path), done)
        )

    def eventFilter(self, watched: Any, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Close or self._may_close:
            return False
        # A script that closes the viewer is held up only for edits, which it cannot make again.
        if not (unsaved := self._unsaved(_is_computed if event.spontaneous() else is_edited)):
            return False
        self._may_close = self._may_discard(unsaved, "closing")
        if self._may_close and not event.spontaneous():
            return False
        if self._may_close:  # Passed on, this event would make napari ask a second time.
            QTimer.singleShot(0, watched.close)
        event.ignore()
        return True

    def _unsaved(self, is_dear: Callable[[Entry], bool]) -> list[str]:
        entries = filter(is_dear, self._session.workspace.entries)
        return list(dict.fromkeys(f"“{e.name}”" for e in entries if e.value not in self._saved))

    def _may_discard(self, unsaved: list[str], action: str) -> bool:
        if not unsaved:
            return True
        question = f"You have not saved {list_names(unsaved)}. Save the project before {action}?"
        answer = dialogs.ask_choice(self._parent, question, ["Save project…", "Discard"])
        try:
            return answer == "Discard" or (answer is not None and self.save_as(wait=True))
        except HicError as error:
            self._session.complain(str(error))
            return False

    def _on_loaded(self, path: Path, loaded: Result) -> None:
        if not isinstance(loaded, Project):
            chrom = getattr(getattr(loaded, "bins", None), "chrom", "")
            workspace = self._session.workspace
            workspace.put(
                Entry(workspace.free_name(path.stem), loaded, chrom),
                chrom=chrom or workspace.view.chrom,
            )
            self._saved.append(loaded)
            return
        project = self._with_sources_found(loaded)
        if project is None or not self._may_discard(self._unsaved(_is_computed), "opening another"):
            return

        def open_maps() -> tuple[list[OpenMap], list[str]]:
            return [OpenMap.open(files) for files in project.maps], changed_paths(project)

        job = Job(
            f"Opening {path.name}", open_maps, lambda opened: self._restore(path, project, *opened)
        )
        self._session.runner.start("project", job)

    def _with_sources_found(self, project: Project) -> Project | None:
        while missing := missing_paths(project):
            question = f"The project uses {missing[0]}, which is no longer there."
            answer = dialogs.ask_choice(self._parent, question, ["Find it…", "Open without it"])
            if answer is None:
                return None
            if answer == "Open without it":
                kept = (files for files in project.maps if missing[0] not in files.paths)
                project = replace(project, maps=tuple(kept))
            elif found := dialogs.ask_open_paths(self._parent, f"Find {Path(missing[0]).name}"):
                project = relocated(project, missing[0], found[0])
        return project

    def _restore(
        self, path: Path, project: Project, maps: list[OpenMap], changed: list[str]
    ) -> None:
        session, saved = self._session, project.view
        self._saved, self._name = [entry.value for entry in project.entries], path.stem
        view = View(
            **{field.name: saved[field.name] for field in fields(View) if field.name in saved}
        )
        session.runner.cancel()
        session.workspace.restore(maps, project.entries, view)
        if "start" in saved and not view.second_chrom:
            session.viewport.go_to(Region(view.chrom, saved["start"], saved["end"]))
            session.map_layers.keep_limits(*saved["limits"])
        session.say(f"Opened {path.name}.")
        if changed:
            names = list_names(Path(file).name for file in changed)
            session.complain(
                f"{names} changed after this was saved, so the results may not fit it."
            )


def _is_computed(entry: Entry) -> bool:
    return not isinstance(entry.value, Annotation)
