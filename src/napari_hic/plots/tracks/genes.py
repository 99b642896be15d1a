"""Genes, stacked in lanes with their names beside them."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from napari_hic.model.annotation import Annotation, exons_of
from napari_hic.plots.layout.lettering import BOLD, LINE, shortened, text_width
from napari_hic.plots.tracks.colors import GENE_COLOR, MARKED_COLOR
from napari_hic.plots.tracks.row import TrackRow
from napari_hic.plots.tracks.sheet import Sheet
from napari_hic.plots.tracks.signals import draw_density

# In points.
_TIP, _BESIDE, _APART, _LEAST_FOR_EXONS = 1.8, 1.2, 1.5, 4
_POINTS_PER_GENE = 1.5
_MOST_TRANSCRIPTS_PER_GENE = 10
_THICKNESS = 0.55  # As a share of the size of the text.


class _Placed(NamedTuple):
    """``name_at`` is the start of the name, in points from the left. Empty names are left out."""

    gene: Any
    lane: int
    name: str = ""
    name_at: float = 0
    is_marked: bool = False
    name_lane: int = 0


def height_for_genes(sheet: Sheet, row: TrackRow, most_lanes: int) -> float | None:
    """What names as many genes as ``most_lanes`` can. None if they are too many to draw."""
    if (genes := _genes_in_view(sheet, row)) is None:
        return None
    lanes = 1 + max((one.name_lane for one in _stacked(sheet, genes, most_lanes)), default=0)
    return lanes * LINE * sheet.look.small + 0.01


def draw_genes(sheet: Sheet, row: TrackRow, top: float, bottom: float) -> None:
    pitch, genes = LINE * sheet.look.small, _genes_in_view(sheet, row)
    if genes is None:
        genes = _genes_in_view(sheet, row, only_marked=True) or []
        draw_density(
            sheet, replace(row, color=row.color or GENE_COLOR), top, bottom - pitch * bool(genes)
        )
        top = bottom - pitch
    else:
        top = sheet.heading(top, top, row.name)
    lanes = max(1, int((bottom - top) / pitch))
    placed = _stacked(sheet, genes, lanes)
    middles = min(top, bottom - pitch) + (np.arange(lanes) + 0.5) * pitch
    for is_marked, color in ((False, row.color or GENE_COLOR), (True, MARKED_COLOR)):
        own = [one for one in placed if one.is_marked == is_marked]
        _draw_bodies(sheet, [one.gene for one in own], middles[[one.lane for one in own]], color)
    for one in placed:
        look = {"weight": "bold", "color": MARKED_COLOR} if one.is_marked else {}
        if one.name:
            x = sheet.left + one.name_at * sheet.bp_per_point
            sheet.text(x, middles[one.name_lane], one.name, style="italic", **look)


def marked_stretches(sheet: Sheet, row: TrackRow) -> list[tuple[int, int]]:
    return [(gene.start, gene.end) for gene in _genes_in_view(sheet, row, only_marked=True) or ()]


def _genes_in_view(sheet: Sheet, row: TrackRow, *, only_marked: bool = False) -> list[Any] | None:
    """Longest first, and of the transcripts that overlap under one name only the longest."""
    assert isinstance(row.content, Annotation)
    if only_marked and not (sheet.marked and "name" in row.content.table):
        return []
    rows = row.content.within(sheet.region)
    if only_marked:
        rows = rows[rows["name"].str.casefold() == sheet.marked.casefold()]
    most = (sheet.right - sheet.left) / sheet.bp_per_point / _POINTS_PER_GENE
    distinct = rows["name"].nunique() if "name" in rows else 0
    if max(distinct, len(rows) / _MOST_TRANSCRIPTS_PER_GENE) > most:
        return None
    genes, by_name = [], defaultdict[str, list[Any]](list)
    listed: list[Any] = list(rows.itertuples(index=False))
    for gene in sorted(listed, key=lambda gene: gene.start - gene.end):
        namesakes = by_name[_name_of(gene)] if _name_of(gene) else []
        if not any(gene.start < other.end and other.start < gene.end for other in namesakes):
            namesakes.append(gene)
            genes.append(gene)
    return genes


def _name_of(gene: Any) -> str:
    name = getattr(gene, "name", "")
    return name if isinstance(name, str) and name != "." else ""


def _stacked(sheet: Sheet, genes: list[Any], lanes: int) -> list[_Placed]:
    """If not all can be named, the marked and then the longest are, and the last lane is spare."""
    marked = sheet.marked.casefold() or None
    genes = sorted(genes, key=lambda gene: _name_of(gene).casefold() != marked)
    placed = _placed_in(sheet, genes, lanes, lanes)
    if lanes > 1 and any(one.name == "" != _name_of(one.gene) for one in placed):
        return _placed_in(sheet, genes, lanes, lanes - 1)
    return placed


def _placed_in(sheet: Sheet, genes: list[Any], lanes: int, named_lanes: int) -> list[_Placed]:
    width, small = (sheet.right - sheet.left) / sheet.bp_per_point, sheet.look.small
    # Each lane is a row of bits, one for each point that is taken.
    taken, names_in = [0] * lanes, [0] * lanes

    def bits(start: float, end: float) -> int:
        first = max(int(start), 0)
        return (1 << int(end + _APART) + 1 - first) - 1 << first

    placed, unnamed = [], []
    for gene in genes:
        start, end = ((at - sheet.left) / sheet.bp_per_point for at in (gene.start, gene.end))
        strand = getattr(gene, "strand", "")
        start = max(start - _TIP * (str(strand) == "-"), 0)
        end = min(end + _TIP * (str(strand) == "+"), width)
        is_marked = bool(sheet.marked) and _name_of(gene).casefold() == sheet.marked.casefold()
        name, body = shortened(_name_of(gene), small, width / 2), bits(start, end)
        wide = text_width(name, small) * (BOLD if is_marked else 1)
        beside = [at for at in (end + _BESIDE, start - _BESIDE - wide) if 0 <= at <= width - wide]
        # A gene that fills the view has its name in the next lane.
        choices = [(lane, lane, at) for lane in range(named_lanes) for at in beside] or [
            (lane, min(lane + 1, lanes - 1), (width - wide) / 2)
            for lane in range(max(lanes - 1, is_marked))
        ]
        for lane, name_lane, at in choices if name else ():
            if not (taken[lane] & body or taken[name_lane] & (label := bits(at, at + wide))):
                taken[lane] |= body
                taken[name_lane] |= label
                names_in[name_lane] |= label
                placed.append(_Placed(gene, lane, name, at, is_marked, name_lane))
                break
        else:
            unnamed.append((gene, body, is_marked))
    for gene, body, is_marked in unnamed:
        # Where no lane is free, it lies on other genes, but never on a name.
        order = range(lanes) if named_lanes == lanes else range(lanes - 1, -1, -1)
        free = [lane for lane in order if not taken[lane] & body]
        free = free or [lane for lane in reversed(range(lanes)) if not names_in[lane] & body]
        for lane in free[:1]:
            taken[lane] |= body
            placed.append(_Placed(gene, lane, is_marked=is_marked, name_lane=lane))
    return placed


def _draw_bodies(sheet: Sheet, genes: list[Any], middles: Any, color: str) -> None:
    """Exons on a thin line, or without them a bar, with a tip at the end where it stops."""
    half, tip = _THICKNESS * sheet.look.small / 2, _TIP * sheet.bp_per_point
    bars, tips = [], []
    for gene, y in zip(genes, middles, strict=True):
        is_wide = gene.end - gene.start > _LEAST_FOR_EXONS * sheet.bp_per_point
        exons = (exons_of(gene) if is_wide else []) or [(gene.start, gene.end)]
        bars.append((gene.start, gene.end, y - sheet.look.grain / 2, y + sheet.look.grain / 2))
        bars += [(start, end, y - half, y + half) for start, end in exons]
        if (strand := str(getattr(gene, "strand", ""))) in ("+", "-"):
            base, point = (
                (gene.end, gene.end + tip) if strand == "+" else (gene.start, gene.start - tip)
            )
            tips.append([(base, y - half), (point, y), (base, y + half)])
    if bars:
        starts, ends, tops, bottoms = np.array(bars).T
        near = (ends > sheet.region.start) & (starts < sheet.region.end)
        sheet.bars(starts[near], ends[near], tops[near], bottoms[near], color)
    if tips:
        # A little paler, the tip is not taken for a part of the gene.
        sheet.polygons(np.array(tips, float), color, 0.7)
