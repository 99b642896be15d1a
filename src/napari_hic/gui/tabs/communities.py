"""The Communities tab: landscapes and their cores, and the sections that lead to them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from qtpy.QtWidgets import QWidget

from napari_hic.communities.compare_peaks import compare_peaks
from napari_hic.communities.cores import Cores, cores
from napari_hic.communities.embedding import embed
from napari_hic.communities.landscape import Landscape, landscape
from napari_hic.communities.louvain import louvain
from napari_hic.communities.sweeps.setting import Setting
from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.gui.docks.plots import PlotPanel
from napari_hic.gui.jobs.tasks import Task
from napari_hic.gui.session import Session
from napari_hic.gui.state.workspace import styled
from napari_hic.gui.tabs.community_scales import Scales, ready
from napari_hic.gui.tabs.compartments import KnownStructure
from napari_hic.gui.widgets.controls import (
    Chooser,
    Folded,
    boxed,
    button,
    column,
    row,
    text_label,
    tooltip,
)
from napari_hic.gui.widgets.forms import Form
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.project import Entry
from napari_hic.model.region import format_length

_LABEL = "Finding communities"
_MOST_PEAKS_LISTED = 30
_MOST_COMMUNITIES_LISTED = 300


class CommunitiesTab(QWidget):
    def __init__(self, session: Session, plots: PlotPanel) -> None:
        super().__init__()
        self._session = session
        guarded = session.guarded
        self.form = Form(louvain, main=["size", "alpha", "gamma"])
        self.run_button = button(
            "Find communities",
            "Divide the chromosome many times over, and draw what stays together.",
            guarded(self._sample),
        )
        self.keep_button = button(
            "Keep", "Set these cores aside, to compare them with the next.", self._keep
        )
        self.verdict = text_label()
        self.peak_form, self.core_form = (
            Form(landscape, main=["d_max"]),
            Form(cores, main=["p"], omit=["cluster"]),
        )
        self.embedding_form = Form(embed, main=["method"])
        self.peak = Chooser("The peak whose cores are drawn.", guarded(self._show_peak))
        self.other_peak = Chooser(
            "Mark the bins in which another peak differs.", guarded(self._compare_peaks)
        )
        self.community = Chooser(
            "Draw one community's blocks off the diagonal. Clicking it on the map does the same.",
            self._select_community,
        )
        self._result = boxed(
            column(
                self.verdict,
                row("Peak", self.peak, "against", self.other_peak),
                row("Blocks of", self.community, self.keep_button),
                Folded("Peaks and cores", self.peak_form, self.core_form, self.embedding_form),
            )
        )
        self.scales, self.known = Scales(session, self._open_setting), KnownStructure(session)
        self.setLayout(
            column(
                self.scales,
                self.form,
                self.run_button,
                self._result,
                self.scales.sweep_section,
                self.known,
            )
        )
        for form in (self.peak_form, self.embedding_form):
            form.changed.connect(guarded(self._cluster_again))
        self.core_form.changed.connect(guarded(lambda: self._show_peak(self.peak.value)))
        for name, other in (("size", "gamma"), ("gamma", "size")):  # Each stands in for the other.
            self.form.fields[name].changed.connect(partial(self._clear, other))
        plots.clicked.connect(guarded(self._on_plot_click))
        session.viewer.mouse_drag_callbacks.append(self._on_map_click)
        session.workspace.changed.connect(self._refresh)

    def _clear(self, setting: str, *_: Any) -> None:
        self.form.set_values({setting: None})

    def _sample(self) -> None:
        sample, digest = self.form.call(), self._digest()
        self.scales.list.clearSelection()
        task = Task(_LABEL, lambda selection: digest(sample(ready(selection))), repeatable=True)
        self._session.analyze(task)

    def _open_setting(self, entry: Entry, setting: Setting) -> None:
        """The same seed makes the very runs that the sweep measured."""
        assert isinstance(entry.value, Sweep)
        self.form.set_values({"size": None, "alpha": setting.alpha, "gamma": setting.gamma})
        self.peak_form.set_values({"d_max": entry.value.d_max})
        self.core_form.set_values({"p": entry.value.p})
        settings, digest = setting.louvain_settings, self._digest()
        task = Task(_LABEL, lambda selection: digest(louvain(ready(selection), **settings)))
        self._session.continue_from(entry, task)

    def _cluster_again(self) -> None:
        if (entry := self._session.workspace.newest(Landscape)) is not None:
            digest = self._digest()
            self._session.continue_from(
                entry, Task(_LABEL, lambda _: digest(entry.value)), live=True
            )

    def _digest(self) -> Callable[[Any], Mapping[str, Result]]:
        """From runs to their landscape and the cores of its largest peak, as the forms are now."""
        for_peaks, for_cores = self.peak_form.values(), self.core_form.values()
        for_embedding = self.embedding_form.values()

        def digest(runs: Any) -> Mapping[str, Result]:
            land = landscape(runs, **for_peaks)
            # The groupings that were tried on the way are no part of the result's methods.
            land = land.with_history(
                replace(land.history, inputs={"ensemble": land.ensemble.history})
            )
            return {
                "Core communities": cores(land, cluster=land.largest_cluster, **for_cores),
                "Landscape": embed(land, **for_embedding),
            }

        return digest

    def _on_landscape(
        self, label: str, compute: Callable[[Landscape], Mapping[str, Result]]
    ) -> None:
        entry = self._session.workspace.newest(Landscape)
        if entry is None or not isinstance(land := entry.value, Landscape):
            raise HicError("Find communities first.")
        self._session.continue_from(
            entry, Task(label, lambda _: compute(land), then=self._session.summarize)
        )

    def _show_peak(self, cluster: int) -> None:
        find = partial(self.core_form.call(), cluster=cluster)
        self._on_landscape("Finding cores", lambda land: {"Core communities": find(land)})

    def _compare_peaks(self, other: int | None) -> None:
        if other is not None:
            compare = partial(compare_peaks, first=self.peak.value, second=other)
            self._on_landscape("Comparing peaks", lambda land: {"Bins that differ": compare(land)})

    def _on_plot_click(self, entry: Entry, value: Any) -> None:
        if isinstance(value, Setting):
            self.scales.list.clearSelection()
            self._open_setting(self._session.workspace.newest(Sweep) or entry, value)
        elif isinstance(entry.value, Landscape):
            self._show_peak(int(value))

    def _keep(self) -> None:
        workspace = self._session.workspace
        if (entry := workspace.newest(Cores)) and (land := workspace.latest(Landscape)):
            workspace.keep(entry, f"γ {land.ensemble.gamma:g}")

    def _select_community(self, label: int | None) -> None:
        if (entry := self._session.workspace.newest(Cores)) is not None:
            self._session.workspace.swap(entry, styled(entry, community=label))

    def _on_map_click(self, viewer: Any, event: Any) -> Any:
        """A click, as opposed to a drag, selects the community under it while this tab is open."""
        pressed_at = np.array(event.pos)
        yield
        while event.type == "mouse_move":
            yield
        found = self._session.workspace.latest(Cores)
        if found is None or not self.isVisible() or np.abs(event.pos - pressed_at).max() > 2:
            return
        at = found.bins.index(int(np.mean(self._session.viewport.loci(event.position))))
        label = int(found.center.labels[at]) if 0 <= at < len(found.bins) else -1
        self._select_community(None if label in (-1, self.community.value) else label)

    def _refresh(self) -> None:
        workspace = self._session.workspace
        land, entry = workspace.latest(Landscape), workspace.newest(Cores)
        self._result.setVisible(land is not None and entry is not None)
        if land is None or entry is None or not isinstance(found := entry.value, Cores):
            return
        whose = "" if land.kind == "robust" else f"Peak {found.cluster}: "
        self.verdict.setText(f"{land.summary} {whose}{found.summary}")
        self.verdict.setToolTip(tooltip(land.explanation))
        sizes = land.cluster_sizes
        listed = [*np.argsort(-sizes, kind="stable")[:_MOST_PEAKS_LISTED], found.cluster]
        peaks = {f"{peak}: {sizes[peak] / sizes.sum():.0%}": int(peak) for peak in listed}
        self.peak.offer(peaks, found.cluster)
        others = {name: peak for name, peak in peaks.items() if peak != found.cluster}
        self.other_peak.offer({"none": None, **others}, None)
        held = np.bincount(found.labels[found.labels >= 0]) * found.bins.bin_size
        largest = np.sort(np.argsort(-held)[:_MOST_COMMUNITIES_LISTED])
        selected = entry.style.get("community")
        communities = {
            f"{label}: {format_length(held[label])}": int(label) for label in largest if held[label]
        }
        self.community.offer({"none": None, **communities}, selected)
