"""Mutations of small files. A longer run than the tests': python -m tests.io.fuzzing SEED COUNT"""

import gzip
import random
import re
import sys
import tempfile
import traceback
from pathlib import Path

import napari_hic as hic
from napari_hic.io.annotations.read import is_annotation
from tests.io import written

TOKENS = [
    *(
        b"",
        b"NA",
        b"nan",
        b"inf",
        b"-inf",
        b"-1",
        b"0",
        b"1",
        b"2.5",
        b"1e400",
        b"1e308",
        b"1e-320",
    ),
    *(b"99999999999999999999", b"4294967296", b"1,5", b"1,000", b"1.000.000", b"-7", b"True"),
    *(b'"', b"#", b".", b"chr2", b"chr1:5-3", b"chr1-7", b"\t", b",", b";", b" ", b"\n", b"\r"),
    *(b"\0", b"\xff", "é²٣".encode(), b"\x0c", b"start", b"gene", b"!", b"#columns: a b"),
]
GTF = [("chr1", "x", kind, 5, 900, ".", "+", ".", 'gene_name "A";') for kind in ("gene", "exon")]


def originals():
    maps = [
        rows(written.random_counts(n, n) // 9 + 1)
        for rows in written.TEXT_MAPS.values()
        for n in (2, 5)
    ]
    tables = [*maps, *written.TEXT_ANNOTATIONS.values(), GTF, [written.bounds(i) for i in range(5)]]
    tables.append([("chrom", "start", "end", "name", "score"), ("chr1", 0, 5000, "a", 1.5)])
    return [written.as_text(rows, mark).encode() for rows in tables for mark in "\t, "]


def mutated(data, chance):
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        how, lines = chance.randrange(8), data.split(b"\n")
        at, line = chance.randrange(len(data) + 1), chance.randrange(len(lines))
        if how < 2:
            pieces = re.split(rb"([\t,\n ])", data)
            pieces[chance.randrange(0, len(pieces), 2)] = chance.choice(TOKENS)
            data = b"".join(pieces)
        elif how == 2:
            data = data[:at] + chance.choice(TOKENS) + data[at + chance.randrange(4) :]
        elif how == 3:
            data = data[:at]
        elif how == 4:
            data = b"\n".join(lines[:line] + lines[line + 1 :])
        elif how == 5:
            data = b"\n".join([*lines[:line], chance.choice(lines), *lines[line:]])
        elif how == 6:
            column, token = chance.randrange(9), chance.choice(TOKENS)
            rows = [row.split(b"\t") for row in lines]
            data = b"\n".join(b"\t".join([*r[:column], token, *r[column + 1 :]]) for r in rows)
        else:
            data = data[:at] + bytes([chance.randrange(256)]) + data[at + 1 :]
    return data


def use(path, chance):
    """Open a file as the window does, and use what comes of it."""
    if is_annotation(path):
        annotation = hic.read_annotation(path)
        annotation.to_track(hic.Bins("chr1", 0, 10**6, 10**5))
        return
    table = path.with_name("table")
    settings = chance.choice([{}, {"chrom": "chr1"}, {"chrom": "chr1"}, {"bin_table": table}])
    source = hic.open_source(path, bin_size=written.SIZE, **settings)
    bins = source.bins(next(iter(source.chromosomes)))[:50]
    source.read(bins)
    source.fetch(bins, bins)


def fuzz(folder, seed, count):
    """How many files gave results and refusals, and the contents and tracebacks of the rest."""
    chance, files, results, refusals, crashes = random.Random(seed), originals(), 0, 0, []
    tables = [
        written.as_text(map(written.bounds, range(5))).encode(),
        b"chr1\t300000\nchr2\t200000\n",
    ]
    for _ in range(count):
        data, table = mutated(chance.choice(files), chance), chance.choice(tables)
        if chance.random() < 0.1:
            data = gzip.compress(data, mtime=0)
            data = mutated(data, chance) if chance.random() < 0.5 else data
        (folder / "table").write_bytes(mutated(table, chance) if chance.random() < 0.3 else table)
        path = folder / chance.choice(["a.txt", "a.txt", "a.txt", "a.bed", "a.bedpe", "a.bg2"])
        path.write_bytes(data)
        try:
            use(path, chance)
            results += 1
        except hic.HicError:
            refusals += 1
        except Exception:
            crashes.append((path.name, data, traceback.format_exc()))
    return results, refusals, crashes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        results, refusals, crashes = fuzz(Path(scratch), int(sys.argv[1]), int(sys.argv[2]))
    print(f"{results} results, {refusals} refusals, {len(crashes)} crashes")
    places = {re.findall(r'napari_hic.*", line \d+', crash[2])[-1]: crash for crash in crashes}
    for place, (name, data, trace) in places.items():
        print(place, name, data[:300], trace.splitlines()[-1], sep="\n  ")
    sys.exit(bool(crashes))
