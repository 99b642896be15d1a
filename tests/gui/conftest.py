import gc
import logging
import os
import sys

import pytest
from napari.settings import get_settings

from napari_hic.gui import panel
from napari_hic.gui.launch import freeze_libraries
from napari_hic.gui.widgets import dialogs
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

    def show_text(self, parent, title, text):
        return True


@pytest.fixture
def answers(monkeypatch):
    given = Answers()
    for name in ("ask_open_paths", "ask_save_path", "ask_choice", "ask_missing", "show_text"):
        monkeypatch.setattr(dialogs, name, getattr(given, name))
    return given


@pytest.fixture
def new_user(qtbot, answers, monkeypatch, caplog):
    """Opens windows. An exception in a slot or a job fails the test."""
    monkeypatch.setattr(panel, "warm_up", lambda: None)
    gc.collect()
    freeze_libraries()  # As the command does: napari collects garbage for each layer it removes.
    users = []

    def start(**options):
        users.append(User(**options))
        return users[-1]

    yield start
    for one in users:
        one.close()
    faults = [r for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
    assert [fault.getMessage() for fault in faults if fault.name == "napari_hic"] == []


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def on_sample(user):
    user.viewer.open_sample("napari-hic", "genome")
    user.wait()
    return user


@pytest.fixture
def gm12878(shared):
    return shared / "data/gm12878"


@pytest.fixture
def on_chr10(user, five_chromosomes):
    user.drop(five_chromosomes)
    user.choose(user.panel.navigator.chromosomes, "chr10")
    return user
