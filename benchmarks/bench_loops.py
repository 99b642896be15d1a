"""The loop caller against cooltools, and its memory on a long chromosome."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import napari_hic as hic
from benchmarks.support.harness import Row, best_time, peak_gb
from benchmarks.support.large_map import large_map
from napari_hic.cli.main import main
from tests.loops.scoring import MAPS, real_counts

MOST_GB = 1.5


def rows():
    yield from map(against_cooltools, MAPS)
    yield from long_chromosome(large_map())


def against_cooltools(name):
    """Both read one file, which is cut to the scored region. Balancing it is not counted."""
    import cooler  # Not at the top, where they would count in the memory of `long_chromosome`.
    import cooltools

    from tests.matrix.maps import write_cooler

    real = real_counts(name)
    counts = hic.ContactMap.from_matrix(real.upper, chrom=real.chrom, bin_size=real.bins.bin_size)
    with TemporaryDirectory() as folder:
        file = cooler.Cooler(path := write_cooler(counts, Path(folder, "map.cool")))
        cooler.balance_cooler(file, store=True)

        def dots():
            expected = cooltools.expected_cis(file, nproc=1)
            return cooltools.dots(file, expected, max_loci_separation=2_000_000, nproc=1)

        job, ours = (
            f"Reading and calling the loops of {name}",
            best_time(partial(read_and_call, path)),
        )
        return Row(job, ours, "cooltools.dots", best_time(dots, 2), 40)


def long_chromosome(path):
    jobs = {"the command": by_command, "read and call_loops": partial(read_and_call, bin_size=5000)}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for title, job in jobs.items():
            seconds, peak = pool.submit(measured, job, str(path)).result()
            note = f"{peak:.2f} GB in all (limit {MOST_GB})"
            yield Row(f"Loops of 250 Mb at 5 kb, by {title}", seconds, note=note)


def measured(job, path):
    """In a process of its own."""
    seconds = best_time(partial(job, path), repeats=2)
    return seconds, peak_gb()


def by_command(path):
    with TemporaryDirectory() as folder:
        assert main(["loops", path, "-b", "5kb", "-q", "-o", folder]) == 0


def read_and_call(path, bin_size=None):
    hic.call_loops(hic.read(path, bin_size=bin_size))
