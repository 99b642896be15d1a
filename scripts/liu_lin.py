"""Rerun the studies of Liu and Lin (2025), and write their tables and figures.

Each study runs twice: with the paper's design and caller settings, and with our fair design.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import sparse

import napari_hic as hic
from napari_hic.io.in_memory import MapSource
from napari_hic.model.cell_stack import CellStack
from napari_hic.model.names import title_of
from napari_hic.plots.assessment import plot_depths, plot_map_grid, plot_violins
from napari_hic.plots.domains import plot_comparison
from napari_hic.studies.simulation.simulators import simulate_blocks, simulate_domains
from napari_hic.studies.smoothing_check.depths import assess_depths

# The paper asks what smoothing does to the callers' own boundaries, and measures that by ARI.
AS_IN_THE_PAPER = {"refine": False, "bridge": 0, "held_out": False}
SETUPS = {
    "paper": AS_IN_THE_PAPER | {"design": "paper", "caller_settings": "paper"},
    "fair": AS_IN_THE_PAPER,
}
SIMULATED_BIN_SIZE = 40_000

# The ARIs that the paper and its authors' worked example state, by study, caller and kind.
PUBLISHED = {
    ("sim1", "catch"): {"count": 0.024, "KR": 0.024, "RWS3": 0.024, "RWR0.1": 0.024},
    ("sim2", "catch"): {"count": 0, "KR": 0.026, "RWS2": 0.026, "RWS3": 0.026},
    ("sim2", "hicseg"): {"count": 0.95, "KR": 0.58, "RWS2": 0.94, "RWS3": 0.56},
    ("sim2", "topdom"): {"count": 0.68, "KR": 0.81, "RWS2": 0.87, "RWS3": 0.99},
    ("k562_sub", "catch"): {"count": 0.70},
    ("k562_sub", "hicseg"): {"count": 0.65},
    ("k562_sub", "topdom"): {"count": 0.54},
    ("hesc", "hicseg"): {"KR": 0.58, "RWS3": 0.70, "RWR0.1": 0.06},
}


class Data:
    """The authors' matrices, as listed in a folder's manifest.tsv."""

    def __init__(self, folder):
        self.folder = folder
        self.manifest = pd.read_csv(folder / "manifest.tsv", sep="\t", index_col="name").fillna(
            {"bin_size": SIMULATED_BIN_SIZE, "chromosome": "chrSim", "offset": 0}
        )

    def map(self, name):
        entry = self.manifest.loc[name]
        if entry["file"].endswith(".npz"):
            matrix = np.load(self.folder / entry["file"])["matrix"]
        else:
            rows, columns, values = np.loadtxt(self.folder / entry["file"], unpack=True)
            where = rows.astype(int), columns.astype(int)
            matrix = sparse.coo_array((values, where), (entry["bins"],) * 2)
        return hic.ContactMap.from_matrix(
            matrix, chrom=entry["chromosome"], bin_size=entry["bin_size"], start=entry["offset"]
        )

    def with_truth(self, name):
        contacts = self.map(name)
        ends = pd.read_csv(self.folder / f"{name}_truth.tsv", sep="\t").iloc[:, -1].to_numpy()
        return contacts, {"reference": hic.Domains.between(contacts.bins, ends, contacts.valid)}

    def cells(self, group):
        sources = []
        for name in self.manifest.filter(regex=rf"^{group}\d+$", axis=0).index:
            sources.append(MapSource(self.map(name)))
            sources[-1].path = name
        return CellStack.from_sources(sources)


def studies(data, replicates, setup):
    """Each study's name, title, data and settings."""
    many, once = {"replicates": replicates}, {"fraction": 1}
    bulk = data.map("k562_bulk")
    for name, title in (("sim1", "Study 1"), ("sim2", "Study 2")):
        contacts, truth = data.with_truth(name)
        yield name, f"{title}, the authors' matrix", contacts, truth | once
    yield "study1", "Study 1, new draws", simulate_blocks(), many
    yield "study2", "Study 2, new draws", simulate_domains(), many
    yield (
        "k562_sub",
        "Study 3, the authors' subsample",
        data.map("k562_sub"),
        {"reference": bulk} | once,
    )
    yield "study3", "Study 3, new subsamples of K562", bulk, {"fraction": 0.1} | many
    yield "hesc", "hESC", data.map("hesc"), once if setup == "paper" else many
    for group in ("GM", "PBMC"):
        yield group, f"{group} cells", data.cells(group), many


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with manifest.tsv and the matrices")
    parser.add_argument("--out", type=Path, required=True, help="where the results go")
    parser.add_argument("--replicates", type=int, default=100, help="draws, or most cells, a study")
    options = parser.parse_args()
    if not (options.data / "manifest.tsv").is_file():
        parser.error(f"{options.data} has no manifest.tsv")
    options.out.mkdir(parents=True, exist_ok=True)
    data, results = Data(options.data), {}
    for setup, shared in SETUPS.items():
        for name, title, subject, settings in studies(data, options.replicates, setup):
            print(f"{title} ({setup})", flush=True)
            result = hic.assess_smoothing(subject, controls=0, **shared, **settings)
            results.setdefault((name, title), {})[setup] = result
            stem = options.out / f"{name}_{setup}"
            result.to_frame().to_csv(f"{stem}.tsv", sep="\t", index=False)
            draw(f"{stem}_ari.png", (8, 3), title, on_one_axes(plot_violins), result)
            draw(f"{stem}_maps.png", (9, 7), title, plot_map_grid, result)
            if name == "hesc":
                draw(f"{stem}_pairs.png", (8, 7), title, on_one_axes(plot_pairs), result)
        print(f"Depth series ({setup})", flush=True)
        bulk, stem = data.map("k562_bulk"), options.out / f"depths_{setup}"
        series = assess_depths(bulk, replicates=options.replicates, controls=0, **shared)
        series.to_frame().to_csv(f"{stem}.tsv", sep="\t", index=False)
        draw(f"{stem}.png", (9, 3.3), "K562", plot_depths, series)
    sections = [markdown(name, title, by_setup) for (name, title), by_setup in results.items()]
    (options.out / "results.md").write_text("\n".join(sections), encoding="utf-8")


def draw(path, size, title, plot, result):
    figure = Figure(size, layout="constrained")
    figure.suptitle(title)
    plot(result, figure)
    figure.savefig(path, dpi=110)


def on_one_axes(plot):
    return lambda result, figure: plot(result, figure.subplots())


def plot_pairs(assessment, axes):
    """The ARI of every call of the first replicate with every other (the paper's Fig 4)."""
    calls = {
        f"{title_of(caller)} {kind}": assessment.example.calls[kind][caller]
        for caller in assessment.callers
        for kind in assessment.smoothings
    }
    plot_comparison(hic.compare_domains(list(calls.values()), names=list(calls)), axes)


def markdown(name, title, by_setup):
    """A study's median ARIs as a table, with the published ones where there are any."""
    first = by_setup["paper"]
    kinds = first.smoothings
    counts = " and ".join(dict.fromkeys(str(len(one.replicates)) for one in by_setup.values()))
    rows = [["Caller", "Run", *kinds, "Verdict"], ["---"] * (len(kinds) + 3)]
    for index, caller in enumerate(first.callers):
        if stated := PUBLISHED.get((name, caller)):
            values = [f"{stated[kind]:.2f}" if kind in stated else "" for kind in kinds]
            rows.append([title_of(caller), "published", *values, ""])
        for setup, result in by_setup.items():
            values = [f"{ari:.2f}" for ari in np.median(result.scores["ari"][..., index], axis=0)]
            verdict = result.verdicts[caller]
            advice = verdict.smoothing if verdict.advice == "smooth" else verdict.advice
            advice = advice if len(result.replicates) > 1 else ""
            rows.append([title_of(caller), setup, *values, advice])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"### {title}\n\nReplicates: {counts}.\n\n{table}\n"


if __name__ == "__main__":
    main()
