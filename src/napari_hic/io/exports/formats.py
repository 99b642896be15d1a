"""Results in the formats that other programs read: zero-based, half-open and sorted."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from napari_hic.io.exports.bigwig import write_bigwig
from napari_hic.io.exports.cool import write_cool
from napari_hic.io.exports.private_paths import shared_folder
from napari_hic.io.safe_writing import replacing, require_spare
from napari_hic.model.annotation import Annotation
from napari_hic.model.bins import Bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult, Result
from napari_hic.model.loops import Loops
from napari_hic.model.partition import Partition, community_rgb
from napari_hic.model.source import Source
from napari_hic.model.track import Track

_OTHER_SUFFIXES = {".bg": ".bedgraph", ".bigwig": ".bw"}
_BEDPE_HEADER = "#chr1 x1 x2 chr2 y1 y2 name score strand1 strand2 color"
_JUICEBOX_COLOR = "0,0,255"
_SCORE_COLUMNS = ("start_q", "start_strength", "end_q", "end_strength", "q", "enrichment")
_PLACE_COLUMNS = ("chrom", "start", "position", "chrom1", "start1", "start2")
_BYTES_FOR_PANDAS = 150_000_000
# What a spreadsheet would run. A lone sign is a strand.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-].)", re.DOTALL)


def export(
    results: Result | Sequence[Result],
    path: str | PathLike[str],
    *,
    between: Source | None = None,
    cell: str | None = None,
    track_line: bool = False,
) -> None:
    """Write a result in the format that the path's suffix names.

    Parameters
    ----------
    results
        One result, or a list with one for each chromosome, which go into one file.
    path
        It ends in .bed, .bedpe, .bedgraph, .bw, .cool or .tsv; see `export_formats`.
    between
        The source that the maps were read from. A cooler of counts or of balanced maps then holds
        the contacts between their chromosomes too.
    cell
        The cell of that source that they were read from, if it has several.
    track_line
        Start a bedGraph with the line that the UCSC browser needs. bioframe and pandas take that
        line for a row of data.

    Returns
    -------
    None
        It writes the file.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> hic.export(hic.topdom(balanced), "domains.bed")
    >>> hic.export(counts, "chrB.cool")
    """
    several: list[Any] = list(results) if isinstance(results, list | tuple) else [results]
    if not several or not all(isinstance(result, Result) for result in several):
        raise HicError("export needs a result, or a list of them, and then a path.")
    if not isinstance(between, Source | None):
        raise HicError(f"between needs what open_source gave, not {type(between).__name__} data.")
    suffix = Path(path).suffix.lower()
    suffix = _OTHER_SUFFIXES.get(suffix, suffix)
    for result in several:
        if suffix not in (formats := export_formats(result)):
            advice = f"end the name in {' or '.join(formats)}" if formats else "use save instead"
            raise HicError(
                f"{type(result).__name__} data cannot be exported as {Path(path).name}; {advice}."
            )
    options: dict[str, dict[str, Any]] = {
        ".cool": {"between": between, "cell": cell},
        ".bedgraph": {"title": Path(path).stem if track_line else None},
    }
    with replacing(path) as scratch:
        parts = [_FORMATS[suffix].parts(result) for result in several]
        if suffix not in (".tsv", ".cool"):
            _check_apart([own[0].bins for own in parts if isinstance(own[0], BinnedResult)])
        _FORMATS[suffix].write(list(chain(*parts)), scratch, **options.get(suffix, {}))


def export_formats(result: Result) -> dict[str, str]:
    """The suffixes under which a result can be exported, with the names of their formats.

    Returns
    -------
    dict of str
        The name of each format, by its suffix.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=50_000)
    >>> balanced = hic.normalize(counts)
    >>> list(hic.export_formats(hic.topdom(balanced)))
    ['.bed', '.bedpe', '.bedgraph', '.bw', '.tsv']
    """
    return {suffix: one.name for suffix, one in _FORMATS.items() if one.parts(result)}


def _first(kind: Any) -> Callable[[Result], list[Any]]:
    return lambda result: list(result.parts_of(kind).values())[:1]


def _intervals_or_communities(result: Result) -> list[Any]:
    changes = [part for part in result.parts_of(Annotation).values() if part.kind == "changes"]
    return changes or _first(Domains)(result) or list(result.parts_of(Partition).values())


def _check_apart(places: Iterable[Bins]) -> None:
    ordered = sorted(places, key=lambda bins: (bins.chrom, bins.start))
    for first, second in pairwise(ordered):
        if first.chrom == second.chrom and second.start < first.end:
            raise HicError(f"Two results cover {second.region}; export them to separate files.")
    if odd := [bins.chrom for bins in ordered if not bins.chrom.isprintable()]:
        raise HicError(f"The chromosome name {odd[0]!r} cannot stand in a line of a table.")


def _in_order(rows: Iterable[Any]) -> list[Any]:
    """As ``sort -k1,1 -k2,2n`` has them, which is what bedtools and bigWig need."""
    return sorted(rows, key=lambda row: row[:3])


def _write_rows(rows: Iterable[Iterable[Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(map(str, row)) + "\n" for row in rows)


def _intervals(bins: Bins, starts: Any, ends: Any) -> Iterator[tuple[str, int, int]]:
    for start, end in zip(
        bins.position(starts).tolist(), bins.position(ends).tolist(), strict=True
    ):
        yield bins.chrom, start, end


def _domain_rows(domains: Domains, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """Each domain's place and name, and its scores in these columns: None where unknown."""
    order = np.lexsort((domains.ends, domains.starts))
    unknown = np.full(len(domains), np.nan)
    scores = (domains.scores.get(name, unknown)[order].tolist() for name in columns)
    places = _intervals(domains.bins, domains.starts[order], domains.ends[order])
    for number, (place, *own) in enumerate(zip(places, *scores, strict=True), 1):
        name = f"{domains.bins.chrom}_domain_{number}"
        yield place, name, *(None if np.isnan(score) else score for score in own)


def _bed_rows(part: Domains | Partition | Annotation) -> Iterator[tuple[Any, ...]]:
    if isinstance(part, Annotation):
        for one in part.table.itertuples():
            color = ",".join(map(str, bytes.fromhex(one.color[1:])))
            place, score = (one.chrom, one.start, one.end), min(round(500 * abs(one.value)), 1000)
            yield *place, _word(one.name), score, ".", *place[1:], color
        return
    if isinstance(part, Domains):
        for place, name, confidence in _domain_rows(part, ["confidence"]):
            yield *place, name, round(1000 * (confidence or 0))
        return
    starts, ends, labels = part.runs()
    for place, label in zip(_intervals(part.bins, starts, ends), labels.tolist(), strict=True):
        name = part.classes[label] if part.classes else f"{part.chrom}_community_{label}"
        color = ",".join(map(str, community_rgb(label)))
        yield *place, "_".join(name.split()), 0, ".", *place[1:], color


def _write_bed(parts: list[Domains | Partition | Annotation], path: Path) -> None:
    if len({isinstance(part, Domains) for part in parts}) > 1:
        raise HicError("Domains and communities have different columns; export them separately.")
    _write_rows(_in_order(row for part in parts for row in _bed_rows(part)), path)


def _bedpe_rows(part: Domains | Loops, extra: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """The two places, the name, the score and then the ``extra`` columns."""
    if isinstance(part, Domains):
        for place, *fields in _domain_rows(part, ["confidence", *extra]):
            yield *place, *place, *fields
        return
    columns = (part.scores.get(key, [None] * len(part)) for key in ("name", "value", *extra))
    for chrom, ends, *fields in zip(part.chroms, part.anchors.tolist(), *columns, strict=True):
        yield chrom, *ends[:2], chrom, *ends[2:], *fields


def _word(field: Any) -> str:
    """A dot stands for what is unknown."""
    return ("" if field is None or field != field else "_".join(str(field).split())) or "."


def _write_bedpe(parts: list[Domains | Loops], path: Path) -> None:
    extra = [name for name in _SCORE_COLUMNS if any(name in part.scores for part in parts)]
    rows = (
        (*row[:6], *map(_word, row[6:8]), ".", ".", _JUICEBOX_COLOR, *map(_word, row[8:]))
        for part in parts
        for row in _bedpe_rows(part, extra)
    )
    _write_rows([[*_BEDPE_HEADER.split(), *extra], *_in_order(rows)], path)


def _signal_rows(tracks: list[Track]) -> Iterator[tuple[str, int, int, float]]:
    """Bins without a value have no row."""
    for track in sorted(tracks, key=lambda track: (track.chrom, track.bins.start)):
        known = np.flatnonzero(np.isfinite(track.values))
        places = _intervals(track.bins, known, known + 1)
        for place, value in zip(places, track.values[known].tolist(), strict=True):
            yield *place, value


def _write_bedgraph(tracks: list[Track], path: Path, title: str | None) -> None:
    # A track line has no escapes, and browsers put its name into their pages.
    name = re.sub(r"[^\w .+-]", "_", title or "")
    header = [] if title is None else [[f'track type=bedGraph name="{name}"']]
    _write_rows(chain(header, _signal_rows(tracks)), path)


def _write_tsv(results: list[Any], path: Path) -> None:
    require_spare(_BYTES_FOR_PANDAS)
    import pandas as pd

    table = pd.concat(map(_table, results), ignore_index=True)
    if place := [name for name in _PLACE_COLUMNS if name in table]:
        table = table.sort_values(place, kind="stable")
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].map(_as_text)
    table = table.rename(columns=_as_text)
    table.to_csv(path, sep="\t", index=False, lineterminator="\n")


def _table(result: Result) -> Any:
    table = result.to_frame()
    if folder := shared_folder(result.history):
        table = table.replace(f"^{re.escape(folder)}", "", regex=True)
    if result.chrom and not {"chrom", "chrom1"} & {*table}:
        table.insert(0, "chrom", result.chrom)
    return table


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


class _Format(NamedTuple):
    name: str
    parts: Callable[[Result], list[Any]]
    """What the format holds of a result."""
    write: Callable[..., None]
    """It takes those parts, a path, and the format's own options."""


_FORMATS = {
    ".bed": _Format("BED", _intervals_or_communities, _write_bed),
    ".bedpe": _Format("BEDPE for Juicebox", _first(Domains | Loops), _write_bedpe),
    ".bedgraph": _Format("bedGraph", _first(Track), _write_bedgraph),
    ".bw": _Format("bigWig", _first(Track), write_bigwig),
    ".cool": _Format("Cooler", _first(ContactMap), write_cool),
    ".tsv": _Format("Table", lambda result: [result] * result.has_table, _write_tsv),
}
SUFFIXES = tuple(_FORMATS)
