"""The Communities tab: landscapes and their cores, and the sections that lead to them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from napari_hic.communities.compare_annotation import Comparison
from napari_hic.communities.compare_peaks import compare_peaks
from napari_hic.communities.cores import Cores
from napari_hic.communities.landscape import Landscape
from napari_hic.communities.louvain import louvain
from napari_hic.communities.make_up import sizes_text
from napari_hic.communities.sweeps.setting import Setting
from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.gui.docks.plots import PlotPanel
from napari_hic.gui.session import Session
from napari_hic.gui.state.known_classes import known_classes
from napari_hic.gui.tabs.community_scales import Scales
from napari_hic.gui.widgets.controls import (
    Chooser,
    Folded,
    boxed,
    button,
    column,
    heading,
    row,
    text_label,
    tooltip,
)
from napari_hic.gui.widgets.workflow_controls import WorkflowControls
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.region import format_length
from napari_hic.model.work.project import Entry
from napari_hic.plots.layout.short_names import short_name
from napari_hic.studies.recipes.communities import CORES, group_runs

_MOST_PEAKS_LISTED = 30
_MOST_COMMUNITIES_LISTED = 300


class CommunitiesTab(QWidget):
    compartments_wanted = Signal()

    def __init__(self, session: Session, plots: PlotPanel) -> None:
        super().__init__()
        self._session = session
        guarded = session.guarded
        self._controls = WorkflowControls(session, "landscape")
        self._controls.on_click = self._find
        self.form, self.peak_form, self.core_form, self.embedding_form = (
            self._controls.forms.values()
        )
        self.run_button = self._controls.button
        self.keep_button = button(
            "Keep", "Set these cores aside, to compare them with the next.", self._keep
        )
        self.verdict, self.sizes, self.make_up = text_label(), heading(""), text_label()
        self.compartments_button = button(
            "Are they the A and B compartments?",
            "Find the compartments, and see what each community is made of. A file of "
            "compartments or subcompartments, dropped on the window, does the same.",
            self.compartments_wanted.emit,
        )
        self.peak = Chooser(
            "The runs fall into groups that found nearly the same solution: the peaks of the "
            "landscape. This is the one whose cores are drawn, with its share of the runs.",
            guarded(self._show_peak),
        )
        self.other_peak = Chooser(
            "Mark the bins in which another solution differs.", guarded(self._compare_peaks)
        )
        self.community = Chooser(
            "Draw one community's blocks off the diagonal. Clicking it on the map does the same.",
            self._select_community,
        )
        self._result = boxed(
            column(
                self.sizes,
                self.make_up,
                self.compartments_button,
                self.verdict,
                row("Solution", self.peak, "vs", self.other_peak),
                row("Off the diagonal", self.community, self.keep_button),
                Folded("Solutions and cores", self.peak_form, self.core_form, self.embedding_form),
            )
        )
        self.scales = Scales(session, self._open_setting)
        self.setLayout(
            column(
                self.scales,
                self._result,
                heading("Or choose the scale yourself"),
                self.form,
                self.run_button,
                self.scales.sweep.folded(),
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

    def _find(self) -> None:
        self.scales.list.clearSelection()
        self._session.analyze(self._controls.call(), self._controls.pieces())

    def _open_setting(self, entry: Entry, setting: Setting) -> None:
        """The same seed makes the very runs that the sweep measured."""
        swept = entry.value.sweep if isinstance(entry.value, Comparison) else entry.value
        assert isinstance(swept, Sweep)
        self.form.set_values({"size": None, "alpha": setting.alpha, "gamma": setting.gamma})
        self.peak_form.set_values({"d_max": swept.d_max})
        self.core_form.set_values({"p": swept.p})
        call, piece = self._controls.call(), self._session.workspace.piece_behind(entry)
        steps = {**call.steps, "louvain": partial(louvain, **setting.louvain_settings)}
        self._session.analyze(replace(call, steps=steps), [piece], everywhere=False)

    def _cluster_again(self) -> None:
        entry = self._session.workspace.newest(Landscape)
        if entry is not None and isinstance(land := entry.value, Landscape):
            _, *steps = self._controls.call().steps.values()
            label = self._controls.workflow.label
            self._session.continue_from(entry, label, partial(group_runs, land, *steps), live=True)

    def _on_landscape(self, title: str, find: Callable[[Landscape], Result]) -> None:
        entry = self._session.workspace.newest(Landscape)
        if entry is None or not isinstance(land := entry.value, Landscape):
            raise HicError("Find communities first.")
        self._session.continue_from(entry, title, lambda: {title: find(land)})

    def _show_peak(self, cluster: int) -> None:
        self._on_landscape(CORES, partial(self.core_form.call(), cluster=cluster))

    def _compare_peaks(self, other: int | None) -> None:
        if other is not None:
            compare = partial(compare_peaks, first=self.peak.value, second=other)
            self._on_landscape("Bins that differ", compare)

    def _on_plot_click(self, entry: Entry, value: Any) -> None:
        """A plot may be another map's, which then comes on show."""
        workspace = self._session.workspace
        if isinstance(value, Setting) or isinstance(entry.value, Landscape):
            workspace.show(map=workspace.piece_behind(entry).map.id)
        if isinstance(value, Setting):
            self.scales.list.clearSelection()
            swept = entry.value.sweep if isinstance(entry.value, Comparison) else entry.value
            self._open_setting(
                next((e for e in workspace.here() if e.value is swept), entry), value
            )
        elif isinstance(entry.value, Landscape):
            self._show_peak(int(value))

    def _keep(self) -> None:
        workspace = self._session.workspace
        if (entry := workspace.newest(Cores)) and (land := workspace.latest(Landscape)):
            workspace.keep(entry, f"γ {land.ensemble.gamma:g}")

    def _select_community(self, label: int | None) -> None:
        if (entry := self._session.workspace.newest(Cores)) is not None:
            self._session.workspace.restyle(entry, community=label)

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
        whose = "" if land.kind == "robust" else f"Solution {found.cluster}: "
        self.verdict.setText(f"{land.summary} {whose}{found.summary}")
        self.sizes.setText(sizes_text(found))
        classes = known_classes(workspace)
        self.make_up.setVisible(classes is not None and classes.communities is found)
        if classes is not None:
            self.make_up.setText(f"{classes.sentence} (By {short_name(classes.entry.name)}.)")
        self.compartments_button.setVisible(classes is None)
        self.verdict.setToolTip(tooltip(land.explanation))
        sizes = land.cluster_sizes
        listed = [*np.argsort(-sizes, kind="stable")[:_MOST_PEAKS_LISTED], found.cluster]
        peaks = {
            f"{peak}: {float(f'{100 * sizes[peak] / sizes.sum():.2g}'):g}%": int(peak)
            for peak in listed
        }
        self.peak.offer(peaks, found.cluster)
        others = {name: peak for name, peak in peaks.items() if peak != found.cluster}
        differing = workspace.titled("Bins that differ")
        settings = differing.value.history.parameters if differing else {}
        against = settings.get("second") if settings.get("first") == found.cluster else None
        self.other_peak.offer({"none": None, **others}, against)
        held = np.bincount(found.labels[found.labels >= 0]) * found.bins.bin_size
        largest = np.sort(np.argsort(-held)[:_MOST_COMMUNITIES_LISTED])
        selected = entry.style.get("community")
        communities = {
            f"{label}: {format_length(held[label])}": int(label) for label in largest if held[label]
        }
        self.community.offer({"none": None, **communities}, selected)
