"""Time and memory against size, on a sparse simulated chromosome.

It also draws docs/images/scale.png. Each job runs in a process of its own.
"""

import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil
from matplotlib.figure import Figure

import napari_hic as hic
from benchmarks.support.harness import Row
from benchmarks.support.large_map import LENGTH, large_map

FIGURE = Path(__file__).parents[1] / "docs/images/scale.png"
SHARES = (1 / 8, 1 / 4, 1 / 2, 1)


def landscape(balanced):
    land = hic.landscape(hic.louvain(balanced, alpha=0.75, gamma=1.45, runs=100))
    return hic.cores(land), hic.embed(land)


# The function, the bin size, the most GB, and whether it takes the counts.
JOBS = {
    "Balancing": (hic.normalize, 5000, 2, True),
    "TopDom": (hic.topdom, 5000, 2, False),
    "Insulation": (hic.insulation, 5000, 2, False),
    "Boundary confidence": (hic.boundary_confidence, 5000, 2, True),
    "HiCseg": (hic.hicseg, 10_000, 4, False),
    "CaTCH": (hic.catch, 10_000, 4, False),
    "Walk of 3 steps": (hic.random_walk, 10_000, 4, False),
    "Walk with restart": (hic.random_walk_with_restart, 10_000, 4, False),
    "Landscape, 100 runs": (landscape, 10_000, 4, False),
}


def measure(name, share):
    function, bin_size, _, takes_counts = JOBS[name]

    def load(length):
        counts = hic.read(large_map(), region=f"chr1:0-{int(length)}", bin_size=bin_size)
        return counts if takes_counts else hic.normalize(counts)

    function(load(300 * bin_size))
    contacts, process, done = load(LENGTH * share), psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    start = time.perf_counter()
    try:
        function(contacts)
    finally:
        done.set()
    seconds = time.perf_counter() - start
    return len(contacts), seconds, (max(sizes) - sizes[0]) / 1e9, max(sizes) / 1e9


def rows():
    large_map()
    figure = Figure((9, 3.6), layout="constrained")
    times, memory = figure.subplots(1, 2)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, (_, bin_size, most, _) in JOBS.items():
            found = [pool.submit(measure, name, share).result() for share in SHARES]
            bins, seconds, beyond, whole = zip(*found, strict=True)
            times.loglog(bins, seconds, "o-", label=name)
            memory.loglog(bins, [max(gb, 0.001) for gb in beyond], "o-")
            note = (
                f"{beyond[-1]:.2f} GB beyond the input, {whole[-1]:.2f} GB in all (limit {most}); "
                f"{seconds[-1] / seconds[-2]:.1f} times as long as half of it"
            )
            yield Row(f"{name}, {bins[-1]:,} bins of {bin_size // 1000} kb", seconds[-1], note=note)
    times.set(xlabel="Bins", ylabel="Seconds")
    memory.set(xlabel="Bins", ylabel="GB beyond the input")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(FIGURE, dpi=100)
