"""Every kernel also runs as plain Python, which checks its indices, and gives the same results.

A new kernel needs a call in `tiny_results` that reaches it. Modules with kernels are imported
late, after their decorators have been replaced.
"""

import os
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from functools import wraps
from pathlib import Path

import numpy as np

import napari_hic as hic
from napari_hic.model import arrays

PACKAGE = Path(hic.__file__).parent


def tiny_results():
    """By name, results on maps with masked bins at both ends and inside, and a short last bin."""
    from napari_hic.communities.network import Network
    from napari_hic.io.in_memory import MapSource
    from tests.communities import on_demand

    sizes = [7, 9, 6, 8, 10]
    domain, place = np.repeat(range(len(sizes)), sizes), np.arange(sum(sizes))
    means = 60 / (1 + abs(place - place[:, None])) * (1 + 3 * (domain == domain[:, None]))
    matrix = np.triu(np.random.default_rng(0).poisson(means)).astype(float)
    matrix += np.triu(matrix, 1).T
    matrix[[0, 19, -1], :] = matrix[:, [0, 19, -1]] = np.nan
    counts = hic.ContactMap.from_matrix(matrix, chrom="c", bin_size=100_000, end=3_950_000)
    balanced, source = hic.normalize(counts), MapSource(counts)
    matrix[[3, 12, 21, 29], [15, 18, 38, 35]] += 150
    dotted = hic.ContactMap.from_matrix(np.triu(matrix), chrom="c", bin_size=20_000)
    replicates = [hic.resample(counts, seed=seed) for seed in range(4)]
    sample = hic.open_source(hic.sample_path())
    ensemble = hic.louvain(balanced, gamma=1, runs=4, workers=1)
    # Most runs move a bin of their own, so that the cores have to be searched for.
    partitions = np.tile(np.where(balanced.valid, domain, -1), (4, 1))
    partitions[[1, 2, 3], [9, 10, 11]] = 0
    partitions = partitions.astype(ensemble.partitions.dtype)
    ensemble_varied = replace(ensemble, partitions=partitions, quality=-np.arange(4.0))
    varied = hic.landscape(ensemble_varied, d_max=1, workers=1)
    return {
        "balanced": balanced,
        "view": source.fetch(counts.bins[3:20], counts.bins[10:]),
        "between": sample.fetch(*(sample.bins(f"{c}:0-1M", 250_000) for c in ("chrA", "chrB"))),
        "walk": hic.random_walk(balanced, steps=2, reach=5),
        "ratios": hic.observed_over_expected(balanced),
        "hicrep": hic.hicrep(*hic.split_reads(counts), radius=1),
        "topdom": hic.topdom(balanced, window=3, test="normal"),
        "topdom, exact": hic.topdom(balanced, window=2, test="exact"),
        "insulation": hic.insulation(balanced, window=3),
        "pile-up": hic.pileup(balanced, hic.Partition(counts.bins, domain)),
        "pile-up, sites": hic.pileup(balanced, hic.Partition(counts.bins, domain), kind="sites"),
        "saddle": hic.saddle(balanced, hic.Track(counts.bins, np.sin(place))),
        **{
            f"on demand, {alpha}, {gamma}": on_demand.runs(
                balanced, alpha=alpha, gamma=gamma, runs=4, check=False, workers=1
            )
            for alpha, gamma in ((0.75, 1), (0.75, 0.3), (1.08, 1))
        },
        "no table": on_demand.runs(on_demand.stars(), alpha=0, gamma=1, runs=1, check=False),
        "confidence": hic.boundary_confidence(counts, window=3, resamples=1, workers=1),
        "held out": hic.saddle(balanced),
        "catch": hic.catch(balanced),
        "hicseg": hic.hicseg(counts),
        "hicseg, curve": hic.hicseg(counts, curve=True, max_segments=6),
        "loops": hic.call_loops(dotted, reach=500_000, max_q=1),
        "changes": hic.compare_conditions({"a": replicates[:2], "b": replicates[2:]}),
        "ensemble": ensemble,
        "cores": hic.cores(varied, p=0.6),
        "sizes": ensemble.effective_sizes,
        "quality": np.array(Network.of(balanced).quality(partitions[0], 0.75, 1, "power-law")),
        "dense": balanced.to_dense(),
        "simulated": hic.simulate_chromosome(length=1_000_000, contacts=2000),
    }


def numbers_of(result):
    from napari_hic.io.projects.records import pack

    packed = pack([result])
    fields = [value for record in packed.records for value in record.get("fields", {}).values()]
    return [*packed.arrays, [value for value in fields if isinstance(value, int | float)]]


def test_uncompiled_kernels_stay_in_bounds_and_agree(tmp_path):
    command = [sys.executable, "-m", "tests.test_uncompiled", tmp_path / "found"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run(command, env=environment, cwd=Path(__file__).parents[1], check=True)
    entered, uncompiled = pickle.loads((tmp_path / "found").read_bytes())
    kernels = {
        (path.stem, name)
        for path in PACKAGE.rglob("*.py")
        for name in re.findall(r"^@\w*kernel\b.*\ndef (\w+)", path.read_text("utf-8"), re.M)
    }
    assert entered == kernels, f"tiny_results never enters {sorted(kernels - entered)}"
    for name, result in tiny_results().items():
        for found, wanted in zip(uncompiled[name], numbers_of(result), strict=True):
            np.testing.assert_allclose(found, wanted, 1e-5, 1e-9, err_msg=name)


if __name__ == "__main__":
    entered = set()

    def noting(function):
        @wraps(function)
        def noted(*arguments, **named):
            entered.add((function.__module__.rpartition(".")[2], function.__name__))
            with np.errstate(all="ignore"):  # Compiled code overflows and divides by 0 silently.
                return function(*arguments, **named)

        return noted

    arrays.kernel = arrays.vector_kernel = arrays.subkernel = arrays.lean_subkernel = noting
    found = {name: numbers_of(result) for name, result in tiny_results().items()}
    Path(sys.argv[1]).write_bytes(pickle.dumps((entered, found)))
