"""Annotation: a file's features in base pairs, on any chromosomes."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from napari_hic.model.arrays import FloatArray, IntArray
from napari_hic.model.bins import Bins
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import History, Result
from napari_hic.model.loops import Loops
from napari_hic.model.region import ByChrom, Region, list_names, match_chrom
from napari_hic.model.track import Track

if TYPE_CHECKING:
    import pandas as pd

AnnotationKind = Literal["intervals", "peaks", "genes", "signal", "domains", "loops", "changes"]

_HEADER_BYTES = 2**16


@dataclass(frozen=True, eq=False)
class Annotation(Result):
    """Features read from a BED, bedGraph, peak, gene, domain or loop file.

    Attributes
    ----------
    name
        Its label in plots.
    kind
        What the features are: intervals, peaks, genes, signal, domains, loops or changes.
    table
        ``chrom``, ``start`` and ``end`` (zero-based, half-open), sorted. Where the file has them:
        ``name`` (text), ``value``, ``strand``, ``summit`` (bp), ``color`` ("#rrggbb"), and for
        loops the second anchor's ``start2`` and ``end2``. Genes may have ``exon_starts`` and
        ``exon_sizes`` as BED12 writes them. Changes between conditions have a ``kind``, a
        ``condition``, and a boundary's ``reach``.
    described
        What the file was taken for, such as "a narrowPeak file".
    """

    name: str
    kind: AnnotationKind
    table: "pd.DataFrame"
    described: str = ""

    @cached_property
    def _by_chrom(self) -> ByChrom[IntArray]:
        """The numbers of each chromosome's rows."""
        groups = self.table.groupby("chrom", sort=False).indices
        return ByChrom({str(chrom): rows for chrom, rows in groups.items()})

    @property
    def summary(self) -> str:
        taken_for = f", read as {self.described}" if self.described else ""
        where = list_names(self._by_chrom)
        return f"{len(self.table):,} rows of {self.kind} on {where}{taken_for}."

    def parts(self) -> Mapping[str, "Annotation | Loops"]:
        return {self.name: self._loops if self.kind == "loops" else self}

    @cached_property
    def _loops(self) -> Loops:
        place = ["start", "end", "start2", "end2"]
        others = self.table.drop(columns=["chrom", *place])
        scores = {name: column.to_numpy() for name, column in others.items()}
        chroms, anchors = self.table["chrom"].to_numpy(str), self.table[place].to_numpy(np.int64)
        return Loops(chroms, anchors, scores, history=self.history)

    def to_frame(self) -> "pd.DataFrame":
        """A copy of ``table``."""
        return self.table.copy()

    def extents(self) -> dict[str, int]:
        """How far the features reach on each chromosome."""
        ends = self.table["end"].to_numpy()
        return {chrom: int(ends[rows].max()) for chrom, rows in self._by_chrom.items()}

    def within(self, region: Region) -> "pd.DataFrame":
        """The rows that overlap ``region``, however the file spells its chromosome."""
        chrom = match_chrom(region.chrom, self._by_chrom)
        rows = self.table.iloc[slice(0) if chrom is None else self._by_chrom[chrom]]
        return rows[(rows["start"] < region.end) & (rows["end"] > region.start)]

    def where(self, **values: str) -> "Annotation":
        """The features that have these values in these columns. It is the same object each time."""
        if (key := frozenset(values.items())) not in self._selections:
            kept = (self.table[list(values)] == list(values.values())).all(axis=1)
            self._selections[key] = replace(self, table=self.table[kept])
        return self._selections[key]

    @cached_property
    def _selections(self) -> dict[object, "Annotation"]:
        return {}

    def check_fits(self, chromosomes: Mapping[str, Region], *, lengths_known: bool = True) -> None:
        """Raise `HicError`, with the reason, if these features cannot belong to a map."""
        extents, known = self.extents(), ByChrom(chromosomes)
        shared = {own: at for own in extents if (at := match_chrom(own, known, self._by_chrom))}
        if not shared:
            raise HicError(
                f"{self.name} shares no chromosome with the map: it has {list_names(extents)}, "
                f"and the map has {list_names(chromosomes)}."
            )
        for own, chrom in shared.items() if lengths_known else ():
            if extents[own] <= (length := chromosomes[chrom].end):
                continue
            rows = self.table.iloc[self._by_chrom[own]]
            # A binned annotation may give its last bin in full, with a round end.
            beyond = (rows["end"] > length) & ((rows["start"] >= length) | (rows["end"] % 1000 > 0))
            # Mitochondrial lengths differ even between builds of one assembly.
            if beyond.any() and not match_chrom(chrom, ["chrM"]):
                raise HicError(
                    f"{self.name} reaches {extents[own]:,} on {chrom}, which ends at "
                    f"{chromosomes[chrom].end:,} in the map, so it is from another genome assembly."
                )

    def to_track(self, bins: Bins) -> Track:
        """Per bin: a signal's mean over the bases that have one, or the number of features."""
        rows = self.within(bins.region)
        starts, ends = rows["start"].to_numpy(), rows["end"].to_numpy()
        if self.kind == "signal":
            known = rows["value"].notna().to_numpy()
            starts, ends, levels = starts[known], ends[known], rows["value"].to_numpy()[known]
            covered = _bases_per_bin(bins, starts, ends, np.ones(len(levels)))
            total = _bases_per_bin(bins, starts, ends, levels)
            values = total / np.where(covered > 0, covered, np.nan)
        else:
            values = np.histogram((starts + ends) // 2, bins.edges)[0].astype(float)
        return Track(bins, values, self.name, history=self._history_of("to_track", bins))

    def detail(self, bins: Bins) -> Track | None:
        """A large bigWig's means in bins that are finer than its table, read from the file.

        None for other annotations and bins, and once the file has changed or gone.
        """
        notes = self.history.notes
        if "file_mark" not in notes or bins.bin_size >= notes["averaged_over_bp"]:
            return None
        path, chrom = Path(self.history.parameters["path"]), match_chrom(bins.chrom, self._by_chrom)
        try:
            import pybigtools

            if chrom is None or not path.is_file() or mark_of(path) != notes["file_mark"]:
                return None
            with path.open("rb") as raw, pybigtools.open(raw) as file:
                whole = replace(bins, end=bins.start + len(bins) * bins.bin_size)
                span = chrom, whole.start, whole.end
                values = file.values(*span, bins=len(bins), exact=True, fillna=None)
        except (ImportError, OSError):
            return None
        return Track(whole, values, self.name)

    def to_domains(self, bins: Bins) -> Domains:
        """The intervals, with their ends moved to the nearest bin edges. Empty ones are dropped."""
        rows = self.within(bins.region)
        edges = np.unique(bins.nearest_edge(rows[["start", "end"]].to_numpy()), axis=0)
        starts, ends = edges[edges[:, 0] < edges[:, 1]].T
        history = self._history_of("to_domains", bins)
        return Domains(bins, starts, ends, np.ones(len(bins), bool), history=history)

    def _history_of(self, method: str, bins: Bins) -> History:
        return History(f"Annotation.{method}", {"bins": bins}, {"self": self.history})


def mark_of(bigwig: Path) -> str:
    """What tells whether it has changed: its size, and its header, which sums up all its values."""
    with bigwig.open("rb") as file:
        return (
            f"{bigwig.stat().st_size}:{hashlib.sha256(file.read(_HEADER_BYTES)).hexdigest()[:16]}"
        )


def exons_of(gene: Any) -> list[tuple[int, int]]:
    """The start and end in bp of each exon, for a row of a table. Empty where none are known."""
    texts = [getattr(gene, name, None) for name in ("exon_starts", "exon_sizes")]
    offsets, sizes = ([int(n) for n in str(text).split(",") if n.isdecimal()] for text in texts)
    starts = [int(gene.start) + offset for offset in offsets]
    return [(start, start + size) for start, size in zip(starts, sizes, strict=False)]


def _bases_per_bin(bins: Bins, starts: IntArray, ends: IntArray, levels: FloatArray) -> FloatArray:
    """The sum over each bin's bases of the ``levels`` of the intervals that cover them."""

    def area_left_of_edges(positions: IntArray) -> FloatArray:
        order = np.argsort(positions, kind="stable")
        before = np.searchsorted(positions[order], bins.edges)
        level = np.append(0, np.cumsum(levels[order]))[before]
        moment = np.append(0, np.cumsum((levels * (positions - bins.start))[order]))[before]
        return np.asarray(level * (bins.edges - bins.start) - moment)

    return np.diff(area_left_of_edges(starts) - area_left_of_edges(ends))
