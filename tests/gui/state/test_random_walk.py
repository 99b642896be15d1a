"""Thousands of random steps through the window's state, without Qt.

Where a result belongs is told from its history, which the state itself never reads.
"""

import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.gui.state.edits import Edits
from napari_hic.gui.state.runs import Genomewide, Run, Runs
from napari_hic.gui.state.saved_work import SavedWork
from napari_hic.gui.state.workspace import Workspace
from napari_hic.io.opening_maps import reopen_map
from napari_hic.io.projects.records import pack, unpack
from napari_hic.model.work.identity import id_of, is_map, key_of
from napari_hic.studies.running.call import Call
from napari_hic.studies.workflows import WORKFLOWS
from tests.every_result import assert_same
from tests.gui.state.small_maps import MAPS, opened, origin, write_files

STEPS_PER_WALK = 400
TOPDOM = partial(hic.topdom, refine=False)
CONFIDENCE = {
    "confidence": partial(hic.boundary_confidence, resamples=1, workers=1),
    "confident": partial(hic.confident_domains, threshold=0),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("maps"))


def made_from(result, source):
    return source.history in list(result.history.steps())


class Walker:
    """Each ``do_`` method is something that a user does. It gives the entries that it may cost."""

    def __init__(self, files, seed, folder):
        self.files, self.random, self.folder = files, Random(seed), folder
        self.workspace = Workspace()
        self.runs, self.edits = Runs(self.workspace), Edits(self.workspace)
        self.saved_work = SavedWork(self.workspace)
        self.waiting, self.projects, self.on_disk, self.unasked = [], [], set(), set()
        self.undone, self.genes = {}, {}
        self.workspace.changed.connect(self._follow)

    def _follow(self):
        self.waiting += [(run, self.workspace.project) for run in self.runs.due()]

    def pick(self, items):
        return self.random.choice(list(items)) if items else None

    def origin_of(self, shown):
        return origin(shown.computed or self.workspace.piece(of=shown).counts())

    def do_open(self):
        if len(self.workspace.files) < 4:
            self.workspace.open(self.workspace.unused(opened(self.files, self.pick(MAPS))))

    def do_load_genes(self):
        if (shown := self.workspace.map) and len(self.genes) < 3:
            genome = MAPS[self.origin_of(shown)[0]]
            self.genes[genome] = self.genes.get(genome) or hic.read_annotation(
                self.files[f"{genome} genes"]
            )
            if self.genes[genome] not in [entry.value for entry in self.workspace.entries]:
                self.saved_work.add("genes", self.genes[genome])

    def do_close(self):
        if closed := self.pick(self.workspace.shown.maps.values()):
            self.workspace.close(closed)
        return [closed and closed.computed]

    def do_remove(self):
        if entry := self.pick(self.workspace.here()):
            self.workspace.remove(entry)
        return [entry and entry.value]

    def do_rename(self):
        name = self.pick(["wt", "ko", "TopDom", "TopDom (wt)", "mine", "Box filter"])
        if self.random.random() < 0.5 and (entry := self.pick(self.workspace.here())):
            self.workspace.rename(entry, name)
        elif shown := self.pick(self.workspace.shown.maps.values()):
            before = self.workspace.map and self.workspace.piece().counts()
            self.workspace.rename_map(shown, name)
            assert self.workspace.piece().counts() is before
            assert any(
                self.workspace.name_of(m).startswith(name)
                for m in self.workspace.shown.maps.values()
            )

    def do_keep(self):
        if entry := self.pick(self.workspace.own(hic.Domains)):
            self.workspace.keep(entry, "kept")

    def do_switch_map(self):
        if wanted := self.pick(self.workspace.shown.maps):
            self.workspace.show(map=wanted)
            assert self.workspace.map.id == wanted

    def do_compare(self):
        self.workspace.show(compared_with=self.pick(self.workspace.comparable().values()) or "")

    def do_switch_chromosome(self):
        if home := self.workspace.shown.home:
            self.workspace.show(chrom=(chrom := self.pick(home.source.chromosomes)))
            assert self.workspace.view.chrom == chrom

    def do_switch_cell(self):
        self.workspace.show(frame=self.random.randrange(3))

    def _call(self):
        caller = partial(TOPDOM, window=self.random.randrange(2, 6))
        name, steps = self.pick(
            [
                ("tads", {"caller": caller}),
                ("tads", {"caller": caller}),
                ("tads", {"caller": caller, **CONFIDENCE}),
                (
                    "thin",
                    {
                        "subsample": partial(
                            hic.subsample, fraction=0.5, seed=self.random.randrange(9)
                        )
                    },
                ),
                (
                    "smooth",
                    {"smoother": partial(hic.box_filter, radius=self.random.randrange(1, 3))},
                ),
            ]
        )
        call = Call(WORKFLOWS[name], steps)
        pieces = (self.workspace.piece(),)
        return call, Run(name, call, pieces, self.workspace.project, follows=call.follows)

    def do_start(self):
        if self.workspace.map and len(self.workspace.entries) < 40:
            self.waiting.append((self._call()[1], self.workspace.project))

    def do_run(self):
        self.do_start()
        return self.do_finish(-1)

    def do_cancel(self):
        self.waiting.clear()

    def do_finish(self, at=0):
        if not self.waiting:
            return None
        run, project = self.waiting.pop(at)
        try:
            results = run.compute(run.pieces)
        except hic.HicError:  # Such as thinning a smoothed map.
            return None
        before = list(self.workspace.entries)
        new = self.runs.finish(run, results)
        assert not new or project is self.workspace.project
        self.unasked |= {entry.value for entry in new if run.leader}
        return self._succeeded(before, new)

    def do_run_everywhere_and_cancel(self):
        if self.workspace.map and self.workspace.map.files:
            call, run = self._call()
            batch, before = Genomewide(run, call), list(self.workspace.entries)
            batch.work()
            del batch.finished[1:]
            batch.file_finished(self.runs)
            old = {entry.value for entry in before}
            return self._succeeded(
                before, [e for e in self.workspace.entries if e.value not in old]
            )
        return []

    def _succeeded(self, before, new):
        """A new result may cost its like from the same file, chromosome and cell, and no other."""

        def place(entry):
            return entry.family, entry.chrom, origin(entry.value)

        places = set(map(place, new))
        return [
            entry.value
            for entry in before
            if entry.family and (place(entry) in places or entry.value in self.unasked)
        ]

    def do_edit(self):
        in_use = self.workspace.shown.scene.domains
        if in_use is not None:
            end = self.random.randrange(2, 20) * 100_000
            self.edits.apply(in_use, np.array([[0, end]]))
            edited = self.workspace.domains()
            assert edited.to_frame()["end"].tolist() == [end]
            self.undone[edited] = in_use.entry.value if in_use.entry.edited else None
            return [self.undone[edited]]
        return []

    def do_undo(self):
        entry, before = self.edits.undoable, {e.value for e in self.workspace.entries}
        assert bool(entry) == any(e.value in self.undone for e in self.workspace.here())
        assert entry is None or entry in self.workspace.here()
        self.edits.undo()
        after = {entry.value for entry in self.workspace.entries}
        assert after - before == {entry and self.undone[entry.value]} - {None}
        return [entry and entry.value]

    def do_save(self):
        project = self.saved_work.project()
        self.saved_work.mark_saved(project)
        self.on_disk |= {entry.value for entry in project.entries}
        self.projects.append((pack(project), self.on_screen()))

    def do_reopen(self):
        if not self.projects:
            return None
        (packed, screen), asked = self.pick(self.projects), []
        project, before = unpack(packed), list(self.workspace.entries)
        dear = [e for e in before if e.value not in self.on_disk and e.maps]
        agrees = self.random.random() < 0.7
        maps = list(map(reopen_map, project.maps))
        is_done = self.saved_work.restore(
            project, maps, lambda names: asked.extend(names) or agrees
        )
        assert set(asked) == {entry.name for entry in dear}
        assert is_done == (agrees or not dear)
        if is_done:
            self.on_disk |= {entry.value for entry in project.entries}
            assert self.on_screen() == screen
            again = self.saved_work.project()
            assert_same(replace(again, entries=()), replace(project, entries=()))
            assert [vars(entry) for entry in again.entries] == [vars(e) for e in project.entries]
        return [entry.value for entry in before] if is_done else []

    def on_screen(self):
        workspace, shown = self.workspace, self.workspace.shown
        return (
            [one and workspace.name_of(one) for one in (shown.map, shown.compared)],
            (shown.view, shown.cell, [entry.name for entry in shown.entries]),
            [(one.entry.name, one.color, one.side) for one in shown.scene.outlined],
            [row.name for row in shown.scene.rows],
        )

    def check(self):
        workspace, shown = self.workspace, self.workspace.shown
        assert len({key_of(entry) for entry in workspace.entries}) == len(workspace.entries)
        names = [workspace.name_of(one) for one in shown.maps.values()]
        names += [entry.name for entry in shown.entries if not is_map(entry)]
        assert max(Counter(names).values(), default=1) == 1
        assert all(names)
        if shown.map is None:
            return
        counts = workspace.piece().counts()
        source, cell = origin(counts)
        assert (counts.chrom, cell) == (shown.view.chrom, shown.cell)
        if shown.map.files:
            assert list(shown.map.files.paths) == self.files[source]
            assert len(list(counts.history.steps())) == 1 + bool(cell)
        else:
            assert workspace.entry_of(shown.map).value is counts
        if shown.compared:
            assert MAPS[self.origin_of(shown.compared)[0]] == MAPS[source]
        for entry in workspace.entries:
            self._check_entry(entry, source, counts)

    def _check_entry(self, entry, source, counts):
        workspace, shown = self.workspace, self.workspace.shown
        is_shown = entry in shown.entries
        if isinstance(entry.value, hic.Annotation):
            assert is_shown == (MAPS[source] in entry.value.name)
            return
        own, cell = origin(entry.value)
        belongs = (MAPS[own], entry.value.chrom) == (MAPS[source], shown.view.chrom)
        assert (
            is_shown == belongs
            if cell is None
            else not is_shown or (belongs and cell == shown.cell)
        )
        assert {origin(like.value) for like in workspace.everywhere(entry)} == {(own, cell)}
        if is_shown and shown.map.id in entry.maps:
            assert own == source
            assert shown.map.files or made_from(entry.value, counts)
        elif is_shown and entry.title and own != source:
            assert workspace.names[id_of(entry).partition("\n")[0]] in entry.name


@pytest.mark.parametrize("seed", range(5))
def test_the_state_stays_true_through_a_random_walk(files, seed, tmp_path):
    walker, done = Walker(files, seed, tmp_path), Counter()
    weights = {name: 2 for name in vars(Walker) if name.startswith("do_")}
    weights |= {"do_run": 7, "do_finish": 7, "do_switch_map": 5, "do_switch_cell": 4}
    weights |= {"do_cancel": 1, "do_save": 1, "do_reopen": 1, "do_run_everywhere_and_cancel": 1}
    for name in walker.random.choices(list(weights), list(weights.values()), k=STEPS_PER_WALK):
        before = {entry.value for entry in walker.workspace.entries}
        may_cost = getattr(walker, name)() or ()
        lost = before - {entry.value for entry in walker.workspace.entries}
        assert lost <= set(may_cost), name
        walker.check()
        done[name] += bool(walker.workspace.here())
    assert min(done.values()) > 0
    hic.save(project := walker.saved_work.project(), tmp_path / "walk.hicproj")
    assert_same(project, hic.load(tmp_path / "walk.hicproj"))


def test_the_state_needs_no_qt():
    modules = (
        "napari_hic.gui.state.edits, napari_hic.gui.state.runs, napari_hic.gui.state.saved_work"
    )
    script = f"import sys, {modules}; print([m for m in ('qtpy', 'napari') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
