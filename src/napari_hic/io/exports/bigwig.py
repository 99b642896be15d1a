"""Writing tracks as bigWig, as Kent et al. 2010 (Bioinformatics 26:2204) lay it out.

It is written here because pybigtools fills gaps with signal in its zoom levels, and pyBigWig does
not run on Windows.
"""

import zlib
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from struct import Struct, pack
from typing import Any, BinaryIO

import numpy as np

from napari_hic.model.errors import HicError
from napari_hic.model.runtime.progress import check_cancelled
from napari_hic.model.track import Track

Records = np.ndarray[Any, Any]

_MAGIC, _NAMES_MAGIC, _INDEX_MAGIC = 0x888FFC26, 0x78CA8C91, 0x2468ACE0
_VERSION, _BEDGRAPH_SECTION = 4, 1
_HEADER, _ZOOM_HEADER, _TOTALS = Struct("<IHH3QHHQQIQ"), Struct("<IIQQ"), Struct("<Q4d")
_PLACE = [("chrom", "<u4"), ("start", "<u4"), ("end", "<u4")]
_MOMENTS = ("min", "max", "sum", "squares")
_SUMMARY = np.dtype([*_PLACE, ("covered", "<u4"), *((name, "<f8") for name in _MOMENTS)])
_STORED_SUMMARY = np.dtype([*_PLACE, ("covered", "<u4"), *((name, "<f4") for name in _MOMENTS)])
_STORED_INTERVAL = np.dtype([*_PLACE[1:], ("value", "<f4")])
_LAST_POSITION = 2**32 - 1
_RECORDS_PER_BLOCK, _ITEMS_PER_NODE = 512, 256
_ZOOM_FACTOR, _MOST_ZOOMS = 4, 10


def write_bigwig(tracks: Sequence[Track], path: Path) -> None:
    """The tracks must not overlap. Bins without a value are gaps, at every zoom level."""
    tracks = sorted(tracks, key=lambda track: (track.chrom, track.bins.start))
    lengths = {track.chrom: track.bins.end for track in tracks}
    if too_long := [chrom for chrom, length in lengths.items() if length > _LAST_POSITION]:
        raise HicError(
            f"{too_long[0]} reaches past {_LAST_POSITION:,} bp, the last position that a bigWig "
            "file can hold; export it as .bedgraph."
        )
    numbers = {chrom: number for number, chrom in enumerate(lengths)}
    intervals = np.concatenate([_intervals(track, numbers[track.chrom]) for track in tracks])
    if not len(intervals):
        raise HicError("The track has no values, and a bigWig file cannot be empty.")
    zooms = _zoom_levels(intervals, min(track.bins.bin_size for track in tracks))
    with path.open("wb") as file:
        totals_at = file.seek(_HEADER.size + len(zooms) * _ZOOM_HEADER.size)
        extremes = intervals["min"].min(), intervals["max"].max()
        sums = intervals["sum"].sum(), intervals["squares"].sum()
        file.write(_TOTALS.pack(intervals["covered"].sum(dtype=np.uint64), *extremes, *sums))
        names_at = _write_names(file, lengths)
        blocks = _blocks(intervals)
        data = _write_indexed(file, pack("<Q", len(blocks)), blocks, _section)
        zoom_headers = [
            _ZOOM_HEADER.pack(
                width, 0, *_write_indexed(file, pack("<I", len(level)), _blocks(level), _summaries)
            )
            for width, level in zooms.items()
        ]
        file.write(pack("<I", _MAGIC))
        file.seek(0)
        largest_block = _RECORDS_PER_BLOCK * _STORED_SUMMARY.itemsize
        places = (names_at, *data, 0, 0, 0, totals_at)
        file.write(_HEADER.pack(_MAGIC, _VERSION, len(zooms), *places, largest_block, 0))
        file.writelines(zoom_headers)


def _intervals(track: Track, chrom: int) -> Records:
    """The summary of each bin that has a value."""
    known = np.flatnonzero(np.isfinite(track.values))
    if (np.abs(track.values[known]) > np.finfo(np.float32).max).any():
        raise HicError("The track has values too large for a bigWig file; export it as .bedgraph.")
    values = track.values[known].astype(np.float32).astype(np.float64)
    starts, ends = track.bins.position(known), track.bins.position(known + 1)
    widths = ends - starts
    moments = values, values, values * widths, values**2 * widths
    return _records(np.full(len(known), chrom), starts, ends, widths, *moments)


def _records(*columns: Any) -> Records:
    return np.asarray(np.rec.fromarrays(columns, dtype=_SUMMARY))


def _zoom_levels(level: Records, width: int) -> dict[int, Records]:
    """Ever coarser summaries, by their width in bp. None begins or ends in a gap."""
    zooms: dict[int, Records] = {}
    while len(zooms) < _MOST_ZOOMS and (width := width * _ZOOM_FACTOR) <= _LAST_POSITION:
        windows = level["chrom"].astype(np.int64) << 32 | level["start"] // width
        firsts = np.flatnonzero(np.diff(windows, prepend=-1))
        joins = (np.minimum,) * 2 + (np.maximum, np.add, np.minimum, np.maximum, np.add, np.add)
        columns = zip(joins, _SUMMARY.names or (), strict=True)
        zooms[width] = level = _records(*(join.reduceat(level[n], firsts) for join, n in columns))
        if width >= level["end"].max():
            break
    return zooms


def _blocks(records: Records) -> list[Records]:
    """A block lies on one chromosome."""
    edges = np.flatnonzero(np.diff(records["chrom"].astype(np.int64), prepend=-1, append=-1))
    return [
        records[at : min(at + _RECORDS_PER_BLOCK, stop)]
        for first, stop in pairwise(edges)
        for at in range(first, stop, _RECORDS_PER_BLOCK)
    ]


def _section(block: Records) -> bytes:
    place = block["chrom"][0], block["start"][0], block["end"][-1]
    header = pack("<5IBBH", *place, 0, 0, _BEDGRAPH_SECTION, 0, len(block))
    return header + block[["start", "end", "min"]].astype(_STORED_INTERVAL).tobytes()


def _summaries(block: Records) -> bytes:
    with np.errstate(over="ignore"):  # The squares of very large values.
        return block.astype(_STORED_SUMMARY).tobytes()


def _write_names(file: BinaryIO, lengths: dict[str, int]) -> int:
    """The tree of chromosomes, and where it starts."""
    at, names = file.tell(), [chrom.encode() for chrom in lengths]
    size = max(map(len, names))
    file.write(pack("<4IQQ", _NAMES_MAGIC, _ITEMS_PER_NODE, size, 8, len(names), 0))
    items = [
        (name.ljust(size, b"\0"), pack("<II", number, length))
        for number, (name, length) in enumerate(zip(names, lengths.values(), strict=True))
    ]
    _write_tree(file, items, lambda first, _: first)
    return at


def _write_indexed(
    file: BinaryIO, count: bytes, blocks: list[Records], encode: Callable[[Records], bytes]
) -> tuple[int, int]:
    """The blocks and then their index. Gives where each of the two starts."""
    data_at, items = file.tell(), []
    file.write(count)
    for block in blocks:
        check_cancelled()
        span = pack(
            "<4I", block["chrom"][0], block["start"][0], block["chrom"][0], block["end"][-1]
        )
        items.append((span, pack("<QQ", file.tell(), file.write(zlib.compress(encode(block))))))
    index_at, whole = file.tell(), _joined_span(items[0][0], items[-1][0])
    header = _INDEX_MAGIC, _ITEMS_PER_NODE, len(items), whole, index_at, _RECORDS_PER_BLOCK, 0
    file.write(pack("<IIQ16sQII", *header))
    _write_tree(file, items, _joined_span)
    return data_at, index_at


def _joined_span(first: bytes, last: bytes) -> bytes:
    return first[:8] + last[8:]


def _write_tree(
    file: BinaryIO, items: list[tuple[bytes, bytes]], node_key: Callable[[bytes, bytes], bytes]
) -> None:
    """Sorted keys with their values, as a tree whose root comes first.

    ``node_key`` gives the key of a node from its first and its last.
    """
    levels = [items]
    while len(levels[0]) > _ITEMS_PER_NODE:
        levels.insert(0, [(node_key(n[0][0], n[-1][0]), bytes(8)) for n in _nodes(levels[0])])
    for level, below in pairwise([*levels, []]):
        if below:
            first_child = file.tell() + sum(map(_node_bytes, _nodes(level)))
            step = _node_bytes(below[:_ITEMS_PER_NODE])
            level = [(key, pack("<Q", first_child + n * step)) for n, (key, _) in enumerate(level)]
        for node in _nodes(level):
            file.write(pack("<?xH", not below, len(node)))
            file.writelines(key + value for key, value in node)


def _nodes(items: list[tuple[bytes, bytes]]) -> list[list[tuple[bytes, bytes]]]:
    return [items[at : at + _ITEMS_PER_NODE] for at in range(0, len(items), _ITEMS_PER_NODE)]


def _node_bytes(node: list[tuple[bytes, bytes]]) -> int:
    return 4 + len(node) * sum(map(len, node[0]))
