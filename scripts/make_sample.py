"""Write the simulated genome in sample_data/. The seeds are fixed, so the values never change."""

import tempfile
from pathlib import Path

import cooler
import numpy as np
import pandas as pd
from scipy import sparse

from napari_hic.studies.simulation.chromosome import simulate_chromosome

FOLDER = Path(__file__).resolve().parents[1] / "sample_data"
LENGTHS = pd.Series({"chrA": 40_000_000, "chrB": 20_000_000})
SEEDS = {"chrA": 1, "chrB": 2}
RESOLUTIONS = [25_000, 50_000, 100_000, 250_000]
BIN_SIZE = RESOLUTIONS[0]
CONTACTS_PER_BIN = 7_000
TRANS_CONTACTS = 100_000
CELLS = 12
CELL_BIN_SIZE = 50_000


def main():
    genome = {
        chrom: simulate_chromosome(
            length=length,
            bin_size=BIN_SIZE,
            contacts=CONTACTS_PER_BIN * length // BIN_SIZE,
            chrom=chrom,
            seed=SEEDS[chrom],
        )
        for chrom, length in LENGTHS.items()
    }
    rng = np.random.default_rng(0)
    write_map(genome["chrA"], genome["chrB"], rng)
    write_cells(genome["chrB"], rng)
    for name, rows_of in {
        "domains.bed": domains,
        "compartments.bed": compartments,
        "loops.bedpe": loops,
        "peaks.narrowPeak": peaks,
        "genes.bed": genes,
    }.items():
        rows = pd.concat([rows_of(truth, rng) for truth in genome.values()], ignore_index=True)
        if "name" in rows:
            rows["name"] += (rows.index + 1).astype(str)
        rows.to_csv(FOLDER / f"simulated_{name}", sep="\t", header=False, index=False)


def write_map(first, second, rng):
    coverage = [truth.contacts.to_sparse().sum(axis=0) for truth in (first, second)]
    alike = np.equal.outer(first.compartments.labels, second.compartments.labels)
    means = np.outer(*coverage) * (1 + alike)
    between = sparse.coo_array(rng.poisson(means * TRANS_CONTACTS / means.sum()))
    upper = sparse.block_array([[first.contacts.upper, between], [None, second.contacts.upper]])
    path = FOLDER / "simulated.mcool"
    with tempfile.TemporaryDirectory() as scratch:
        finest = f"{scratch}/finest.cool"
        bins = cooler.binnify(LENGTHS, BIN_SIZE)
        cooler.create_cooler(finest, bins, pixel_table(upper), assembly="simulated")
        cooler.zoomify_cooler(finest, str(path), RESOLUTIONS, chunksize=10**7)
    for resolution in RESOLUTIONS:
        stored = cooler.Cooler(f"{path}::/resolutions/{resolution}")
        cooler.balance_cooler(stored, cis_only=True, store=True)


def write_cells(truth, rng):
    deep = truth.contacts.upper.tocoo()
    where = tuple(axis // (CELL_BIN_SIZE // BIN_SIZE) for axis in deep.coords)
    cells = {}
    for index, depth in enumerate(rng.permutation(np.geomspace(2_000, 30_000, CELLS))):
        counts = rng.poisson(deep.data * depth / deep.sum())
        name = f"batch{1 + 2 * index // CELLS}_cell{index + 1:02}"
        cells[name] = pixel_table(sparse.coo_array((counts, where)))
    bins = cooler.binnify(LENGTHS[["chrB"]], CELL_BIN_SIZE)
    path = FOLDER / "simulated_cells.scool"
    cooler.create_scool(str(path), bins, cells, assembly="simulated", ordered=True)


def pixel_table(upper):
    upper = sparse.csr_array(upper)
    upper.eliminate_zeros()
    cells = upper.tocoo()
    return pd.DataFrame(
        {"bin1_id": cells.row, "bin2_id": cells.col, "count": cells.data.astype(np.int32)}
    )


def domains(truth, rng):
    return truth.domains.to_frame()


def compartments(truth, rng):
    runs = truth.compartments.to_frame()
    return runs.assign(community=runs["community"].map({0: "A", 1: "B"}))


def loops(truth, rng):
    spans = truth.loops.to_frame()
    anchors = [
        pd.DataFrame({"chrom": spans["chrom"], "start": at - BIN_SIZE, "end": at + BIN_SIZE})
        for at in (spans["start"], spans["end"])
    ]
    rows = pd.concat(anchors, axis=1, ignore_index=True)
    return rows[(rows[1] >= 0) & (rows[5] <= truth.contacts.bins.end)]


def peaks(truth, rng):
    """Sites like CTCF's: strong at most domain boundaries, weaker at subdomains' and elsewhere."""
    bins = truth.contacts.bins
    outer = truth.domains.boundaries
    inner = np.setdiff1d(truth.subdomains.boundaries, outer)
    outer, inner = outer[rng.random(len(outer)) < 0.95], inner[rng.random(len(inner)) < 0.7]
    stray = rng.choice(np.flatnonzero(truth.domains.valid)[2:], len(outer) // 2)
    edges = np.concatenate([outer, outer, inner, stray])
    strength = np.repeat([60, 30, 12], [2 * len(outer), len(inner), len(stray)])
    signal = (strength * rng.lognormal(0, 0.3, len(edges))).round(1)
    start = bins.position(edges) + rng.integers(-10_000, 10_000, len(edges))
    rows = {"chrom": bins.chrom, "start": start, "end": start + 400, "name": "peak"}
    rows |= {"score": np.minimum(10 * signal, 1000).astype(int), "strand": ".", "signal": signal}
    return pd.DataFrame(rows | {"p": -1, "q": -1, "summit": 200}).sort_values("start")


def genes(truth, rng):
    bins = truth.contacts.bins
    chance = np.array([0.3, 0.07, 0])[truth.compartments.labels]
    first_bins = np.flatnonzero(rng.random(len(bins)) < chance)
    start = bins.position(first_bins) + rng.integers(0, BIN_SIZE // 2, len(first_bins))
    end = start + rng.lognormal(np.log(25_000), 0.7, len(start)).astype(int)
    end = np.minimum(end, np.append(start[1:] - 1_000, bins.end))
    rows = {"chrom": bins.chrom, "start": start, "end": end, "name": "SIM", "score": 0}
    return pd.DataFrame(rows | {"strand": rng.choice(["+", "-"], len(start))})


if __name__ == "__main__":
    main()
