"""Every analysis through the API and the command, on a small and a large map, reading included.

The window's times for the same are in `bench_window`.
"""

import tempfile

import napari_hic as hic
from benchmarks.bench_genome import genome
from benchmarks.support.commands import run_commands
from benchmarks.support.harness import Row, best_time
from benchmarks.support.maps import CHR20

# By subcommand and its options, the same in Python.
QUICK = {
    "normalize": hic.normalize,
    "tads": lambda counts: hic.topdom(hic.normalize(counts)),
    "tads --caller hicseg": lambda counts: hic.hicseg(hic.normalize(counts)),
    "tads --caller catch": lambda counts: hic.catch(hic.normalize(counts)),
    "tads --confidence": hic.boundary_confidence,
    "compartments": hic.compartments,
    "saddle": hic.saddle,
    "decay": hic.distance_decay,
    "loops": hic.call_loops,
    "pileup --features loops/project.hicproj": lambda c: hic.pileup(c, hic.call_loops(c)),
    "virtual-4c --viewpoint {chrom}:10M": lambda c: hic.virtual_4c(c, viewpoint=f"{c.chrom}:10M"),
    "smooth": hic.random_walk_with_restart,
}
SLOW = {
    "landscape": lambda counts: hic.cores(hic.landscape(hic.louvain(counts))),
    "scales": hic.find_robust_scales,
    "assess": hic.assess_smoothing,
}


def rows():
    yield from of_map(
        "the sample's chrB, 800 bins", hic.sample_path(), "chrB", 25_000, QUICK | SLOW
    )
    yield from of_map("chr20, 2,522 bins", CHR20, "chr20", 25_000, QUICK | SLOW)
    yield from of_map("90 Mb, 9,000 bins", genome(), "chr1", 10_000, QUICK)


def of_map(title, path, chrom, bin_size, jobs):
    with tempfile.TemporaryDirectory() as folder:
        for words, job in jobs.items():
            name, *options = words.format(chrom=chrom).split()
            line = f"napari-hic {name} {path} -r {chrom} -b {bin_size} -f -o {name} "
            repeats = 1 if words in SLOW else 2
            api = best_time(
                lambda job=job: job(hic.read(path, region=chrom, bin_size=bin_size)), repeats
            )
            command = min(run_commands([line + " ".join(options)] * repeats, folder).each)
            yield Row(
                f"{words.partition(' --f')[0]}, {title}", api, note=f"command {command:.2g} s"
            )
