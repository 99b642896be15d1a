"""Going places: the locus box, the chromosome chooser, the genome overview and the keys."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
from qtpy.QtCore import QStringListModel, Qt
from qtpy.QtWidgets import QCompleter, QLineEdit, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.widgets.controls import Chooser, row, tooltip
from napari_hic.gui.widgets.places import Places
from napari_hic.io.loci import find_loci, gene_tables
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.region import Region
from napari_hic.plots.pictures.genome_overview import Genome

_GENOME = "Genome"
_BINS_AROUND_A_GENE = 60
_MOST_LISTED = 300  # Any further scaffold of a draft assembly can be typed.
_KEYS = {
    "N": ("domain", 1),
    "Shift-N": ("domain", -1),
    "B": ("boundary", 1),
    "Shift-B": ("boundary", -1),
}


class Navigator(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.chromosomes = Chooser("The chromosome to show.", self._on_chromosome)
        self.chromosomes.setMaxVisibleItems(26)
        self.locus = QLineEdit(placeholderText="chr10:89M-92M, or a gene")
        self.locus.setToolTip(
            tooltip(
                "Type a region, a chromosome or, once genes are loaded, a gene, and press Enter. "
                "Two of them with an x between, as in chr1:1M-5M x chr2, give rows and columns. "
                "On the map, N and B go to the next domain and boundary; Shift goes back."
            )
        )
        self.locus.returnPressed.connect(session.guarded(lambda: self._go(self.locus.text())))
        self._genes: tuple[Result, ...] = ()
        self._gene_names, self.completer = QStringListModel(self), QCompleter(self)
        self.completer.setModel(self._gene_names)
        self.completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completer.setModelSorting(QCompleter.ModelSorting.CaseInsensitivelySortedModel)
        self.locus.setCompleter(self.completer)
        self.completer.activated.connect(session.guarded(self._go))
        self.places = Places(session)
        top = row(self.chromosomes, self.locus)
        top.setStretch(1, 3)
        self.setLayout(top)
        attempt = session.guarded(self.step)
        for key, step in _KEYS.items():
            session.viewer.bind_key(key, lambda _, step=step: attempt(*step), overwrite=True)
        # Last, so that it follows napari's own zoom on a double click.
        session.viewer.mouse_double_click_callbacks.append(self._on_double_click)
        session.workspace.changed.connect(self._refresh)
        session.viewport.settled.connect(self._show_locus)

    def step(self, what: str, direction: int) -> None:
        """Center the next (1) or previous (−1) domain or boundary of the domains in use."""
        session, here = self._session, self._session.visible_region()
        domains = session.workspace.domains()
        if here is None or domains is None or not session.workspace.view.is_cis:
            raise HicError("There are no domains to step through: call or load some first.")
        starts, ends = domains.bins.position(domains.starts), domains.bins.position(domains.ends)
        stops = (
            (starts + ends) / 2 if what == "domain" else domains.bins.position(domains.boundaries)
        )
        center = np.mean(session.viewport.span())
        ahead = (stops - center) * direction
        ahead = np.where(
            ahead > min(session.viewport.bp_per_pixel, domains.bins.bin_size / 4), ahead, np.inf
        )
        if not np.isfinite(ahead).any():
            raise HicError(f"There is no further {what} on this chromosome.")
        stop = int(stops[ahead.argmin()])
        half = int(min((here.end - here.start) / 2, 5 * np.median(ends - starts)))
        if what == "domain":
            half = max(half, int((ends - starts)[ahead.argmin()] * 0.6))
        session.viewport.go_to(Region(here.chrom, stop - half, stop + half))

    def _refresh(self) -> None:
        workspace = self._session.workspace
        view, names = workspace.view, self._names()
        shown = _GENOME if view.overview else view.chrom
        shown += f" × {view.second_chrom}" if view.second_chrom else ""
        listed = [_GENOME] * (len(names) > 1) + [
            *islice(names, _MOST_LISTED),
            *[shown] * bool(names),
        ]
        self.chromosomes.offer({name: name for name in listed}, shown)
        self.chromosomes.setMinimumContentsLength(min(max(len(shown) - 2, 4), 12))
        self.setEnabled(bool(names))
        if (genes := tuple(entry.value for entry in workspace.here(Annotation))) != self._genes:
            self._genes, tables = genes, gene_tables(workspace.here())
            known = {name for table in tables for name in table["name"].dropna().tolist()}
            self._gene_names.setStringList(sorted(known, key=str.lower))

    def _names(self) -> Mapping[str, Region]:
        """The chromosomes of the file in use; a computed map has only its own."""
        home = self._session.workspace.shown.home
        return {} if home is None else home.source.chromosomes

    def _show_locus(self) -> None:
        region, is_typing = self._session.visible_region(), self.locus.isModified()
        if not (is_typing and self.locus.hasFocus()):
            is_place = region is not None and not self._session.workspace.view.overview
            self.locus.setText(str(region) if is_place else "")
            self.locus.setCursorPosition(0)

    def _on_chromosome(self, name: str) -> None:
        if name == _GENOME and name not in self._names():
            self._session.workspace.show(overview=True, second_chrom="")
        elif name in self._names():
            self._session.go_to(self._names()[name])

    def _go(self, text: str) -> None:
        session, workspace = self._session, self._session.workspace
        flank = _BINS_AROUND_A_GENE * workspace.piece().bins.bin_size // 2
        regions, gene = find_loci(text, self._names(), workspace.here(), flank)
        self.locus.setModified(False)
        workspace.show(marked=gene or workspace.view.marked)
        session.go_to(*regions)
        session.say("")
        self.locus.clearFocus()

    def _on_double_click(self, viewer: Any, event: Any) -> None:
        session, chosen = self._session, self._session.workspace.map
        if chosen is None or not session.workspace.view.overview:
            return
        places = [
            Genome.of(chosen.source).locate(at) for at in session.viewport.loci(event.position)
        ]
        if places[0] and places[1]:
            first, second = places[0][0], places[1][0]
            session.workspace.show(
                overview=False, chrom=first, second_chrom="" if first == second else second
            )
