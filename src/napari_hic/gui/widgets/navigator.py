"""Going places: the locus box, the chromosome chooser, the genome overview and the keys."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from qtpy.QtWidgets import QLineEdit, QWidget

from napari_hic.gui.session import Session
from napari_hic.gui.state.genome_overview import Genome
from napari_hic.gui.widgets.controls import Chooser, row, tooltip
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.region import Region, match_chrom, parse_region

_GENOME = "Genome"
_BINS_AROUND_A_GENE = 60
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
                "On the map, N and B go to the next domain and boundary; Shift goes back."
            )
        )
        self.locus.returnPressed.connect(session.guarded(self._on_locus))
        layout = row(self.chromosomes, self.locus)
        layout.setStretch(1, 3)
        self.setLayout(layout)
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
        choices = {name: name for name in names}
        if len(names) > 1:
            choices = {_GENOME: _GENOME} | choices
        shown = _GENOME if view.overview else view.chrom
        if view.second_chrom:
            shown = f"{view.chrom} × {view.second_chrom}"
            choices[shown] = shown
        self.chromosomes.offer(choices, shown)
        self.setEnabled(bool(names))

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

    def _on_locus(self) -> None:
        text = self.locus.text().strip()
        is_gene = ":" not in text and match_chrom(text, self._names()) is None
        region = (self._gene(text) if is_gene else None) or parse_region(text, self._names())
        self.locus.setModified(False)
        self._session.go_to(region)
        self._session.say("")
        self.locus.clearFocus()

    def _gene(self, name: str) -> Region | None:
        lists = [e.value for e in self._session.workspace.here() if isinstance(e.value, Annotation)]
        genes = [found.table for found in lists if found.kind == "genes" and "name" in found.table]
        for table in genes:
            for gene in table[table["name"].str.lower() == name.lower()].itertuples():
                if (chrom := match_chrom(gene.chrom, self._names())) is None:
                    raise HicError(f"{gene.name} is on {gene.chrom}, which the map does not have.")
                size = self._session.workspace.piece().bins.bin_size
                flank = max(gene.end - gene.start, _BINS_AROUND_A_GENE * size // 2)
                return Region(chrom, int(gene.start - flank), int(gene.end + flank))
        if genes:
            raise HicError(f"There is no chromosome or gene called '{name}'.")
        return None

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
