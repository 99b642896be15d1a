"""A sortable table of domains."""

from collections.abc import Callable

from napari_hic.gui.widgets.result_table import ResultTable
from napari_hic.model.domains import Domains
from napari_hic.model.region import Region


class DomainTable(ResultTable):
    def __init__(self, go_to: Callable[[Region], None]) -> None:
        super().__init__()
        self._go_to = go_to
        self._domains: Domains | None = None
        self.picked.connect(self._on_pick)

    def show_domains(self, domains: Domains | None) -> None:
        if domains is not self._domains and domains is not None:
            starts, ends = (domains.bins.position(side) for side in (domains.starts, domains.ends))
            self.show_frame({"start": starts, "end": ends, "size": ends - starts, **domains.scores})
        self._domains = domains

    def _on_pick(self, at: int) -> None:
        if (domains := self._domains) is not None:
            start, end = domains.bins.position([domains.starts[at], domains.ends[at]]).tolist()
            self._go_to(Region(domains.bins.chrom, 2 * start - end, 2 * end - start))
