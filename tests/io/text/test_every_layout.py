"""Random data in every layout, with awkward names and cuts: each reads back equal or is refused."""

import random
from collections import Counter

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.io.text.layouts import LAYOUTS
from tests.io.written import SIZE, as_text, cells, random_counts

NAMES = [("chr1", "chr2"), ("1", "2"), ("hg19_chr1", "mm10_chr1"), ("1.1", "1.10"), ("2E1", "NA")]
ONE_CHROMOSOME = ("dense", "matrix-market", "triples", "hicstuff")


def read_pair(layout, n, c, p, q):
    short = (0, c, p, 5, 16, c, q, 6)
    return {
        "contacts": (c, p, c, q),
        "contacts-cell": (c, p, c, q, "A10"),
        "pairs": (f"r{n}", c, p, c, q, "+", "-"),
        "hicpro-pairs": (f"r{n}", c, p, "+", c, q, "-", 300),
        "juicer-short": short,
        "juicer-medium": (f"r{n}", *short, 60, 60),
        "juicer-long": (*short, 60, "36M", "ACG", 60, "36M", "ACG", f"r{n}", f"r{n}"),
        "dip-c": (f"{c},{p},0", f"{c},{q},."),
        "sci-hic": (c, p, p + 9, c, q, q + 9, f"r{n}", 42, 42, "+", "-", "ACGT", "TTGG"),
    }.get(layout)


def pixel(layout, c, i, j, p, q, v):
    return {
        "triples": (i * SIZE, j * SIZE, v),
        "hicstuff": (i, j, v),
        "matrix-market": (j + 1, i + 1, v),
        "catch": (c, i, j, v),
        "bin-pairs": (c, i, c, j, v),
        "bedgraph2": (c, i * SIZE, (i + 1) * SIZE, c, j * SIZE, (j + 1) * SIZE, v),
        "contact-counts": (c, p, c, q, v),
        "cell-contacts": ("cell0", c, p, c, q, v),
        "higashi": ("cell0", 0, c, p, c, q, v),
        "juicer-short-score": (0, c, p, 5, 16, c, q, 6, v),
    }[layout]


def map_rows(layout, maps, chance):
    size, rows = len(first := next(iter(maps.values()))), []
    if layout == "dense":
        return first.tolist()
    for c, matrix in maps.items():
        for i, j, v in cells(matrix):
            p, q = (at * SIZE + chance.randrange(2000, SIZE - 9) for at in (i, j))
            if read_pair(layout, 0, c, p, q):
                rows += [read_pair(layout, len(rows) + n, c, p, q) for n in range(v)]
            else:
                rows.append(pixel(layout, c, i, j, p, q, v))
    if layout in ("hicstuff", "matrix-market"):
        rows.insert(0, (size, size, len(rows)))
    banner = [["%%MatrixMarket matrix coordinate integer symmetric"]]
    return banner * (layout == "matrix-market") + rows


def feature(layout, c, s, v):
    e, peak = s + 5000, (".", 9, ".", v, -1, -1)
    return {
        "bed": [(c, s, e, f"G{s}", v, "+")],
        "bedgraph": [(c, s, e, v)],
        "narrowpeak": [(c, s, e, *peak, 30)],
        "broadpeak": [(c, s, e, *peak)],
        "topdom": [(c, 1, s, 2, e, "domain", 5000)],
        "positions": [(c, s, v)],
        "bedpe": [(c, s, e, c, s + SIZE, e + SIZE, "a", v, ".", ".")],
        "gtf": [(c, "x", "site", s + 1, e, v, "+", ".", "ID=a;")],
        "wig": [(f"variableStep chrom={c} span=5000",), (s + 1, v)],
    }[layout]


def outcomes(path, text, read, chance):
    """Of the whole text, detected and stated, and of cuts within a line, where a cut can show."""
    cuts = [at for at in range(1, len(text)) if "\n" not in text[at - 1 : at + 1]]
    # A line that is cut inside its last field may be the whole last line of another file.
    cuts = [at for at in cuts if "\t" in text[at - 1 : text.index("\n", at)]]
    for content, is_stated in [(text, False), (text, True)] + [
        (text[:at], chance.random() < 0.5)
        for at in chance.sample(cuts, 3)
        if text.count("\n", 0, at) > 4
    ]:
        path.write_text(content)
        try:
            yield content == text, is_stated, read(is_stated)
        except hic.HicError:
            yield content == text, is_stated, "refused"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_equal_or_refused(tmp_path, layout):
    chance, path, seen = random.Random(layout), tmp_path / "file.txt", Counter()
    for seed, names in enumerate(NAMES):
        if LAYOUTS[layout].is_map:
            names = names[:1] if layout in ONE_CHROMOSOME else names
            size = chance.choice([8, 15])
            maps = {
                c: random_counts(seed + n, size) // 12 + np.eye(size, dtype=int)
                for n, c in enumerate(names)
            }
            rows = map_rows(layout, maps, chance)

            def read(is_stated, maps=maps, names=names):
                given = {"chrom": names[0], "format": layout if is_stated else None}
                source = hic.open_source(path, bin_size=SIZE, **given)
                return (
                    list(source.chromosomes)
                    and {*source.chromosomes} == {*maps}
                    and all(
                        np.array_equal(source.read(source.bins(c, SIZE)).to_dense(), maps[c])
                        for c in maps
                    )
                )
        else:
            late = chance.choice([0, 110])
            values = ["nan"] * late + [chance.randrange(1, 99, 2) / 4 for _ in range(8)]
            wanted = [(c, (n + 2) * SIZE, v) for c in names for n, v in enumerate(values)]
            rows = [row for one in wanted for row in feature(layout, *one)]

            def read(is_stated, wanted=wanted):
                table = hic.read_annotation(path, format=layout if is_stated else None).table
                columns = ["chrom", "start", "value"][: 2 if layout == "topdom" else 3]
                got = [
                    tuple(map(str, row)) for row in table.reindex(columns=columns).to_numpy(object)
                ]
                return sorted(got) == sorted(tuple(map(str, row[: len(columns)])) for row in wanted)

        for is_whole, is_stated, outcome in outcomes(path, as_text(rows), read, chance):
            assert outcome, (names, is_stated, path.read_text()[-200:])
            assert outcome is True or not (is_whole and (is_stated or seed == 0)), (
                names,
                is_stated,
            )
            seen[is_whole, outcome] += 1
    assert seen[True, True] >= 8
    assert seen[False, "refused"]
