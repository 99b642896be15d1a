"""Results in the formats that other programs read: zero-based, half-open and sorted."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from napari_hic.io.exports.cool import write_cool
from napari_hic.io.safe_writing import replacing
from napari_hic.model.bins import Bins
from napari_hic.model.colors import community_rgb
from napari_hic.model.contacts import ContactMap
from napari_hic.model.domains import Domains
from napari_hic.model.errors import HicError
from napari_hic.model.history import BinnedResult, Result
from napari_hic.model.loops import Loops
from napari_hic.model.partition import Partition
from napari_hic.model.track import Track

_OTHER_SUFFIXES = {".bg": ".bedgraph", ".bigwig": ".bw"}
_BEDPE_HEADER = "#chr1 x1 x2 chr2 y1 y2 name score strand1 strand2 color"
_JUICEBOX_COLOR = "0,0,255"
# What a spreadsheet would run. A lone sign is a strand.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-].)", re.DOTALL)


def export(results: Result | Sequence[Result], path: str | PathLike[str]) -> None:
    """Write a result in the format that the path's suffix names.

    Parameters
    ----------
    results
        One result, or a list with one for each chromosome, which go into one file.
    path
        It ends in .bed, .bedpe, .bedgraph, .bw, .cool or .tsv; see `export_formats`.
    """
    several: list[Any] = list(results) if isinstance(results, list | tuple) else [results]
    if not several or not all(isinstance(result, Result) for result in several):
        raise HicError("export needs a result, or a list of them, and then a path.")
    suffix = Path(path).suffix.lower()
    suffix = _OTHER_SUFFIXES.get(suffix, suffix)
    for result in several:
        if suffix not in (formats := export_formats(result)):
            advice = f"end the name in {' or '.join(formats)}" if formats else "use save instead"
            raise HicError(
                f"{type(result).__name__} data cannot be exported as {Path(path).name}; {advice}."
            )
    parts = [_FORMATS[suffix].parts(result) for result in several]
    if suffix not in (".tsv", ".cool"):
        _check_apart([own[0].bins for own in parts if isinstance(own[0], BinnedResult)])
    with replacing(path) as scratch:
        _FORMATS[suffix].write([part for own in parts for part in own], scratch)


def export_formats(result: Result) -> dict[str, str]:
    """The suffixes under which a result can be exported, with the names of their formats."""
    return {suffix: one.name for suffix, one in _FORMATS.items() if one.parts(result)}


def _first(kind: Any) -> Callable[[Result], list[Any]]:
    return lambda result: list(result.parts_of(kind).values())[:1]


def _intervals_or_communities(result: Result) -> list[Any]:
    return _first(Domains)(result) or list(result.parts_of(Partition).values())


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


def _domain_rows(domains: Domains) -> Iterator[tuple[tuple[str, int, int], str, float | None]]:
    """Each domain's place, name and confidence, if that is known."""
    order = np.lexsort((domains.ends, domains.starts))
    confidence = domains.scores.get("confidence", np.full(len(domains), np.nan))[order].tolist()
    places = _intervals(domains.bins, domains.starts[order], domains.ends[order])
    for number, (place, score) in enumerate(zip(places, confidence, strict=True), 1):
        yield place, f"{domains.bins.chrom}_domain_{number}", None if np.isnan(score) else score


def _bed_rows(part: Domains | Partition) -> Iterator[tuple[Any, ...]]:
    if isinstance(part, Domains):
        for place, name, confidence in _domain_rows(part):
            yield *place, name, round(1000 * (confidence or 0))
        return
    starts, ends, labels = part.runs()
    for place, label in zip(_intervals(part.bins, starts, ends), labels.tolist(), strict=True):
        name = part.classes[label] if part.classes else f"{part.chrom}_community_{label}"
        color = ",".join(map(str, community_rgb(label)))
        yield *place, "_".join(name.split()), 0, ".", *place[1:], color


def _write_bed(parts: list[Domains | Partition], path: Path) -> None:
    if len({isinstance(part, Domains) for part in parts}) > 1:
        raise HicError("Domains and communities have different columns; export them separately.")
    _write_rows(_in_order(row for part in parts for row in _bed_rows(part)), path)


def _bedpe_rows(part: Domains | Loops) -> Iterator[tuple[Any, ...]]:
    if isinstance(part, Domains):
        for place, name, score in _domain_rows(part):
            yield *place, *place, name, "." if score is None else score
        return
    names, scores = (part.scores.get(key, np.full(len(part), np.nan)) for key in ("name", "value"))
    for chrom, ends, *texts in zip(part.chroms, part.anchors.tolist(), names, scores, strict=True):
        words = ("_".join(str(text).split()) if text == text else "" for text in texts)
        yield chrom, *ends[:2], chrom, *ends[2:], *(word or "." for word in words)


def _write_bedpe(parts: list[Domains | Loops], path: Path) -> None:
    rows = _in_order((*row, ".", ".", _JUICEBOX_COLOR) for one in parts for row in _bedpe_rows(one))
    _write_rows([_BEDPE_HEADER.split(), *rows], path)


def _signal_rows(tracks: list[Track]) -> Iterator[tuple[str, int, int, float]]:
    """Bins without a value have no row."""
    for track in sorted(tracks, key=lambda track: (track.chrom, track.bins.start)):
        known = np.flatnonzero(np.isfinite(track.values))
        places = _intervals(track.bins, known, known + 1)
        for place, value in zip(places, track.values[known].tolist(), strict=True):
            yield *place, value


def _write_bigwig(tracks: list[Track], path: Path) -> None:
    import pybigtools

    if not (rows := list(_signal_rows(tracks))):
        raise HicError("The track has no values, and a bigWig file cannot be empty.")
    lengths = dict(sorted((track.chrom, track.bins.end) for track in tracks))
    # pybigtools tells the format from the suffix.
    named = path.with_suffix(".bw")
    try:
        pybigtools.open(str(named), "w").write(lengths, iter(rows))
        # It does not raise every error, so only reading shows that all went well.
        with pybigtools.open(str(named)) as written:
            count = sum(1 for chrom in written.chroms() for _ in written.records(chrom))
        if count != len(rows):
            raise OSError("it came out incomplete")
        path.write_bytes(named.read_bytes())
    except BaseException as error:
        # On a full disk its Rust code panics, with an exception that cannot be imported.
        if type(error).__name__ in ("PanicException", "BBIReadError"):
            raise OSError("the disk may be full") from error
        raise
    finally:
        named.unlink(missing_ok=True)


def _write_tsv(results: list[Any], path: Path) -> None:
    import pandas as pd

    table = pd.concat(map(_table, results), ignore_index=True)
    if place := [name for name in ("chrom", "start", "position") if name in table]:
        table = table.sort_values(place, kind="stable")
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].map(_as_text)
    table = table.rename(columns=_as_text)
    table.to_csv(path, sep="\t", index=False, lineterminator="\n")


def _table(result: Result) -> Any:
    table = result.to_frame()
    if result.chrom and not {"chrom", "chrom1"} & {*table}:
        table.insert(0, "chrom", result.chrom)
    return table


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


class _Format(NamedTuple):
    name: str
    parts: Callable[[Result], list[Any]]
    """What the format holds of a result."""
    write: Callable[[list[Any], Path], None]


_FORMATS = {
    ".bed": _Format("BED", _intervals_or_communities, _write_bed),
    ".bedpe": _Format("BEDPE for Juicebox", _first(Domains | Loops), _write_bedpe),
    ".bedgraph": _Format(
        "bedGraph", _first(Track), lambda tracks, path: _write_rows(_signal_rows(tracks), path)
    ),
    ".bw": _Format("bigWig", _first(Track), _write_bigwig),
    ".cool": _Format("Cooler", _first(ContactMap), write_cool),
    ".tsv": _Format("Table", lambda result: [result] * result.has_table, _write_tsv),
}
SUFFIXES = tuple(_FORMATS)
