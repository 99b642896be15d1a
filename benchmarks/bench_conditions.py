"""Comparing conditions on a 250 Mb chromosome at 25 kb, against reading the samples."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import napari_hic as hic
from benchmarks.support.harness import Row, best_time, peak_gb
from benchmarks.support.large_map import LENGTH, PATH
from napari_hic.studies.conditions.compare import call_changes, compare_conditions

BIN_SIZE = 25_000
CONTACTS_PER_BP = 0.34  # As in the large map.


def sample_files(count, length):
    """Independent libraries of one simulated chromosome, kept beside the large map."""
    paths = [PATH.with_name(f"sample_{length}_{number}.cool") for number in range(count)]
    if all(path.exists() for path in paths):
        return paths
    import cooler
    import pandas as pd

    PATH.parent.mkdir(exist_ok=True)
    # So deep that drawing from it adds little to the differences from the simulated means.
    depth = int(50 * CONTACTS_PER_BP * length)
    deep = hic.simulate_chromosome(length=length, bin_size=BIN_SIZE, contacts=depth, chrom="chr1")
    for number, path in enumerate(paths):
        cells = hic.subsample(deep.contacts, fraction=1 / 50, seed=number).upper.tocoo()
        pixels = {"bin1_id": cells.row, "bin2_id": cells.col, "count": cells.data.astype("int32")}
        bins = cooler.binnify(pd.Series({"chr1": length}), BIN_SIZE)
        scratch = path.with_suffix(".part")
        cooler.create_cooler(str(scratch), bins, [pixels], ordered=True, dupcheck=False)
        scratch.rename(path)
    return paths


def measure(paths):
    """The seconds to read, to compare and to call again, and the process's peak in GB."""
    maps = []

    def read():
        maps.clear()
        maps.extend(hic.read(path) for path in paths)

    reading, found = best_time(read, repeats=2), []
    conditions = {"first": maps[::2], "second": maps[1::2]}
    comparing = best_time(lambda: found.append(compare_conditions(conditions)), repeats=2)
    calling = best_time(lambda: call_changes(found[0], min_change=0.2))
    return reading, comparing, calling, peak_gb()


def rows(length=LENGTH):
    # Each job has a process of its own, so that its peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        paths = pool.submit(sample_files, 12, length).result()
        reading, four, calling, peak = pool.submit(measure, paths[:4]).result()
        _, twelve, _, peak_of_twelve = pool.submit(measure, paths).result()
    what = f"samples of {length // 10**6} Mb at {BIN_SIZE // 1000} kb"
    note = f"{peak:.2f} GB in all (limit 2)"
    yield Row(f"Compare four {what}", four, "reading them", reading, 1 / 3, note)
    note = f"{peak_of_twelve:.2f} GB in all"
    yield Row(f"Compare twelve {what}", twelve, "four", four, 1 / 3.5, note)
    yield Row("Call the changes of four at another minimum", calling)
