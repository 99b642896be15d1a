import gc
import logging
import os
import sys

import pytest
from napari.settings import get_settings

import napari_hic as hic
from napari_hic.gui import panel
from napari_hic.gui.files import layout_dialog
from napari_hic.gui.launch import keep_responsive
from napari_hic.gui.widgets import dialogs
from napari_hic.gui.widgets.figure_dialog import FigureDialog
from napari_hic.io.opening_maps import open_map
from tests.gui.state.small_maps import write_files
from tests.gui.user import User

if not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys() and sys.platform == "linux":
    pytest.exit("The window's tests need a display: run them with scripts/check.sh or xvfb-run.")

get_settings(path=None)  # The developer's own napari settings are neither read nor changed.


class Answers:
    """Stands in for the modal dialogs, which would wait for a person."""

    def __init__(self):
        self.paths, self.choices, self.questions, self.fields = [], [], [], {}

    def ask_open_paths(self, parent, title):
        return [str(path) for path in self.paths.pop(0)]

    def ask_save_path(self, parent, name, formats):
        assert self.paths[0].suffix in formats
        return self.paths.pop(0)

    def ask_choice(self, parent, question, answers):
        self.questions.append(question)
        return self.choices.pop(0) if self.choices else "Discard"

    def ask_missing(self, parent, reason, arguments):
        self.questions.append(reason)
        return {name: self.fields[name] for name in arguments if name in self.fields}

    def ask_texts(self, parent, title, fields):
        return self.choices.pop(0)

    def ask_layout(self, parent, path, reason=""):
        self.questions.append(reason)
        return self.choices.pop(0) if self.choices else None

    def show_text(self, parent, title, text):
        return True


@pytest.fixture
def answers(monkeypatch):
    given = Answers()
    for name in (
        "ask_open_paths",
        "ask_save_path",
        "ask_choice",
        "ask_missing",
        "ask_texts",
        "show_text",
    ):
        monkeypatch.setattr(dialogs, name, getattr(given, name))
    monkeypatch.setattr(layout_dialog, "ask_layout", given.ask_layout)
    monkeypatch.setattr(FigureDialog, "exec", lambda dialog: True)
    return given


@pytest.fixture(scope="session")
def windows(qapp):
    """The window that the tests share, once there is one."""
    opened = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(panel, "warm_up", lambda: None)
        yield opened
        for one in opened:
            one.start_afresh()
            one.close()


@pytest.fixture
def user(windows, qtbot, answers, caplog):
    """An exception in a slot or a job fails the test. A test may close the window."""
    if not windows:
        windows.append(User())
        assert windows[0].panel
        gc.collect()
    keep_responsive()  # As the command does: napari collects garbage for each layer it removes.
    windows[0].start_afresh()
    yield windows[0]
    if not windows[0].is_open:
        windows.clear()
    faults = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert [fault.getMessage() for fault in faults if fault.name == "napari_hic"] == []


@pytest.fixture
def on_sample(user):
    user.viewer.open_sample("napari-hic", "genome")
    user.wait()
    return user


@pytest.fixture(scope="session")
def coarse_path(tmp_path_factory):
    """The example data in one resolution, on which everything is quick."""
    path = tmp_path_factory.mktemp("coarse") / "simulated.cool"
    maps = [hic.read(hic.sample_path(), region=one, bin_size=100_000) for one in ("chrA", "chrB")]
    hic.export(maps, path)
    return path


@pytest.fixture
def on_coarse(user, coarse_path):
    """chrB in 200 bins."""
    user.workspace.show(chrom="chrB")
    user.workspace.open(open_map([str(coarse_path)]))
    user.wait()
    return user


@pytest.fixture(scope="session")
def coarse(coarse_path):
    """The counts that `on_coarse` shows."""
    return hic.read(coarse_path, region="chrB")


@pytest.fixture(scope="session")
def small_maps(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("small"))
