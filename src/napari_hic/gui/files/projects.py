"""Saving the workspace as a project, opening one, and guarding unsaved work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtCore import QEvent, QObject, QTimer
from qtpy.QtWidgets import QWidget

from napari_hic.gui.jobs.runner import Job
from napari_hic.gui.napari_internals import main_window
from napari_hic.gui.session import Session
from napari_hic.gui.state.view import Place
from napari_hic.gui.widgets import dialogs
from napari_hic.io.opening_maps import reopen_map
from napari_hic.io.projects.joining import joined
from napari_hic.io.projects.moved_files import changed_paths, missing_paths, relocated
from napari_hic.io.projects.store import SUFFIX, load, save
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.region import Region, list_names
from napari_hic.model.work.project import Project
from napari_hic.studies.running.open_map import OpenMap


class Projects(QObject):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session)
        self._session, self._parent = session, parent
        self._name = "project"
        self._may_close = False
        main_window(session.viewer).installEventFilter(self)

    def current(self) -> Project:
        session = self._session
        project = session.saved.project()
        if session.regions is None:
            return project
        left = {map_id: asdict(place) for map_id, place in session.places.left.items()}
        places = {"place": asdict(session.place()), "places_left": left}
        return replace(
            project, view={**project.view, **places, **session.map_layers.saved_colors()}
        )

    def save_as(self, *, wait: bool = False) -> bool:
        """False if the user thought better of it. ``wait`` is for a window that is closing."""
        path = dialogs.ask_save_path(self._parent, self._name, {SUFFIX: "Hi-C project"})
        if path is None:
            return False
        project = self.current()

        def done(_: None) -> None:
            self._session.saved.mark_saved(project)
            self._name = path.stem
            self._session.say(f"Saved {path.name}.")

        if wait:
            save(project, path)
            done(None)
        else:
            self._session.runner.start(
                f"save {path}", Job("Saving", partial(save, project, path), done)
            )
        return True

    def open(self, *paths: Path, then: Callable[[], object] = lambda: None) -> None:
        """Projects together take the workspace's place; a single saved result joins it.

        ``then`` opens what came with them, which they would otherwise sweep away.
        """
        done = self._session.guarded(partial(self._on_loaded, paths, then))
        job = Job(f"Opening {paths[0].name}", lambda: list(map(load, paths)), done)
        self._session.runner.start("project", job)

    def eventFilter(self, watched: Any, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Close or self._may_close:
            return False
        # A script that closes the viewer is held up only for edits, which it cannot make again.
        if not (unsaved := self._session.saved.unsaved(only_edits=not event.spontaneous())):
            return False
        self._may_close = self._may_discard(unsaved, "closing")
        if self._may_close and not event.spontaneous():
            return False
        if self._may_close:  # Passed on, this event would make napari ask a second time.
            QTimer.singleShot(0, watched.close)
        event.ignore()
        return True

    def _may_discard(self, unsaved: list[str], action: str) -> bool:
        names = list_names(f"“{name}”" for name in unsaved)
        question = f"You have not saved {names}. Save the project before {action}?"
        answer = dialogs.ask_choice(self._parent, question, ["Save project…", "Discard"])
        try:
            return answer == "Discard" or (answer is not None and self.save_as(wait=True))
        except HicError as error:
            self._session.complain(str(error))
            return False

    def _add_result(self, name: str, result: Result) -> None:
        session = self._session
        session.saved.add(name, result)
        if not any(entry.value is result for entry in session.workspace.here()):
            session.say(f"{name} is not of this map's genome, so it is not shown here.")

    def _on_loaded(
        self, paths: Sequence[Path], then: Callable[[], object], loaded: Sequence[Result]
    ) -> None:
        session, held = self._session, dict(zip(paths, loaded, strict=True))
        projects = {path: one for path, one in held.items() if isinstance(one, Project)}

        def open_the_rest() -> None:
            for path, result in held.items():
                if path not in projects:
                    self._add_result(path.stem, result)
            then()

        if not projects:
            open_the_rest()
            return
        if (project := self._with_sources_found(joined(list(projects.values())))) is None:
            return

        def open_maps() -> tuple[list[OpenMap], list[str]]:
            return list(map(reopen_map, project.maps)), changed_paths(project)

        def restore(opened: tuple[list[OpenMap], list[str]]) -> None:
            if self._restore(list(projects), project, *opened):
                open_the_rest()

        job = Job(f"Opening {paths[0].name}", open_maps, session.guarded(restore))
        session.runner.start("project", job)

    def _with_sources_found(self, project: Project) -> Project | None:
        while missing := missing_paths(project):
            question = f"The project uses {missing[0]}, which is no longer there."
            answer = dialogs.ask_choice(self._parent, question, ["Find it…", "Open without it"])
            if answer is None:
                return None
            if answer == "Open without it":
                kept = tuple(files for files in project.maps if missing[0] not in files.paths)
                names = {f.id or f.name: f.name for f in project.maps if f not in kept}
                project = replace(project, maps=kept, closed={**project.closed, **names})
            elif found := dialogs.ask_open_paths(self._parent, f"Find {Path(missing[0]).name}"):
                project = relocated(project, missing[0], found[0])
        return project

    def _look_as_saved(self, saved: Mapping[str, Any]) -> None:
        session, view = self._session, self._session.workspace.view
        session.places.left = {m: Place(**one) for m, one in saved.get("places_left", {}).items()}
        if view.chrom != saved.get("chrom"):
            return  # It was opened without the map that was on show.
        if "place" in saved:
            session.viewport.go_to(*Place(**saved["place"]).regions)
        elif "start" in saved and not view.second_chrom:  # Format version 1.
            session.viewport.go_to(Region(view.chrom, saved["start"], saved["end"]))
        session.map_layers.restore_colors(saved)

    def _restore(
        self, paths: list[Path], project: Project, maps: list[OpenMap], changed: list[str]
    ) -> bool:
        session, saved = self._session, project.view
        may_discard = partial(self._may_discard, action="opening another")
        if not session.saved.restore(project, maps, may_discard):
            return False
        self._name = paths[0].stem if len(paths) == 1 else "project"
        self._look_as_saved(saved)
        what = paths[0].name if len(paths) == 1 else f"{len(paths)} projects together"
        session.say(f"Opened {what}.")
        if changed:
            names = list_names(Path(file).name for file in changed)
            session.complain(
                f"{names} changed after this was saved, so the results may not fit it."
            )
        return True
