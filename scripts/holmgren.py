"""Redraw the figures and the table of Holmgren, Bernenko and Lizana (arXiv:2212.08456).

python scripts/holmgren.py CHR10_FILE --subcompartments BED --domains LIST --out DIR
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from tqdm import tqdm

import napari_hic as hic
from napari_hic.communities.compare_annotation import Match
from napari_hic.communities.sweeps.setting import Setting
from napari_hic.model.runtime.parallel import available_cores
from napari_hic.plots.alluvial import plot_alluvial
from napari_hic.plots.landscape import plot_landscape
from napari_hic.plots.sweep import (
    plot_core_fractions,
    plot_robustness_curve,
    plot_robustness_map,
    plot_size_curve,
)

# The α of TADs and of compartments, each with its largest γ.
LAST_GAMMA = {0.75: 1.75, 1.08: 1.35}
FIRST_GAMMA, GAMMA_STEP, MAP_ALPHAS = 0.5, 0.05, 10

# The paper's own values, printed beside ours. Its distances are doubled to our definition.
PAPER_SETTINGS = {
    (0.75, 0.7): ("8.8", "0.39"),
    (0.75, 1.15): ("1.82", "0.13"),
    (0.75, 1.45): ("1.00", "0.08"),
    (1.08, 0.65): ("", ""),
    (1.08, 1.0): ("3.3", ""),
}
PAPER_MATCHES = {
    "TADs": ("0.33", "0.75, 0.77, 0.53"),
    "TADs of 5+ bins": ("0.83", ""),
    "Segments": ("1.10", "0.75, 1.8, 0.72"),
    "Subcompartments": ("27.4", "none robust"),
    "A/B": ("66.4", "1.08, 59, 0.47"),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("contacts", type=Path, help="GM12878 counts of chr10 at 100 kb")
    parser.add_argument("--subcompartments", type=Path, required=True, help="Rao's BED file")
    parser.add_argument("--domains", type=Path, required=True, help="Rao's Arrowhead list")
    parser.add_argument("--out", type=Path, required=True, help="folder for figures and tables")
    parser.add_argument("--runs", type=int, default=1000, help="runs per setting (%(default)s)")
    parser.add_argument(
        "--map-runs",
        type=int,
        default=100,
        help="runs for the robustness map's eight other alphas, at most --runs (%(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def sweep_alphas(balanced: hic.ContactMap, alphas: list[float], runs: int, seed: int) -> hic.Sweep:
    """One sweep over ``alphas``, each with its own range of γ."""
    rows = []
    for alpha in tqdm(alphas, desc=f"{runs:,} runs per setting", unit="alpha", disable=None):
        last = np.interp(alpha, list(LAST_GAMMA), list(LAST_GAMMA.values()))
        gammas = np.arange(FIRST_GAMMA, last + GAMMA_STEP / 2, GAMMA_STEP).round(2)
        rows.append(hic.sweep(balanced, alphas=[alpha], gammas=gammas, runs=runs, seed=seed))
    return joined(*rows)


def joined(*sweeps: hic.Sweep) -> hic.Sweep:
    settings = [setting for sweep in sweeps for setting in sweep.settings]
    return replace(sweeps[0], settings=tuple(sorted(settings, key=lambda s: (s.alpha, s.gamma))))


def draw(path: Path, plot: Callable[..., object], *data: object) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    plot(figure.subplots(), *data)
    figure.savefig(path, dpi=150)


def plot_setting(axes: Axes, balanced: hic.ContactMap, setting: Setting) -> None:
    plot_landscape(axes, hic.landscape(hic.louvain(balanced, **setting.louvain_settings)))
    axes.set_title(f"{setting.name}: {setting.kind}")


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def megabases(size_bp: float) -> str:
    return f"{size_bp / 1e6:#.3g}".rstrip(".") if size_bp >= 1e6 else f"{size_bp / 1e6:.2f}"


def settings_table(sweep: hic.Sweep) -> str:
    rows = []
    for (alpha, gamma), (paper_size, paper_distance) in PAPER_SETTINGS.items():
        ours = sweep.setting(alpha, gamma)
        sizes = [megabases(ours.effective_size), paper_size]
        distances = [f"{ours.mean_distance:.3f}", paper_distance]
        cores = f"{ours.core_fraction:.0%}" if ours.peaks else "none"
        rows.append([f"{alpha:.2f}", f"{gamma:.2f}", *sizes, *distances, ours.kind, cores])
    header = ["α", "γ", "ŝ (Mb)", "Paper", "Mean distance", "Paper", "Class", "Bins in cores"]
    return markdown(header, rows)


def comparison_table(matches: list[Match]) -> str:
    rows = []
    for match in matches:
        known, setting = match.division, match.setting
        paper_size, paper_match = PAPER_MATCHES.get(known.name, ("", ""))
        sizes = [megabases(known.median_size), megabases(known.effective_size), paper_size]
        best = f"{setting.alpha:.2f}, {megabases(setting.effective_size)}, {match.ami:.2f}"
        rows.append([known.name, *sizes, best, paper_match, setting.kind])
    header = ["Division", "Median (Mb)", "ŝ (Mb)", "Paper", "Best α, ŝ, AMI", "Paper", "Its class"]
    return markdown(header, rows)


def main() -> None:
    options, start = parse_arguments(), time.perf_counter()
    out, map_runs = options.out, min(options.map_runs, options.runs)
    annotations = [hic.read_annotation(path) for path in (options.domains, options.subcompartments)]
    balanced = hic.normalize(hic.read(options.contacts, region="chr10", bin_size=100_000))
    out.mkdir(parents=True, exist_ok=True)

    before = time.perf_counter()
    sweep = sweep_alphas(balanced, list(LAST_GAMMA), options.runs, options.seed)
    sweep_seconds = time.perf_counter() - before
    matches = [m for known in annotations for m in hic.compare_annotation(sweep, known).matches]
    divisions = [match.division for match in matches]
    draw(out / "robustness_curve.png", plot_robustness_curve, sweep, divisions)
    draw(out / "size_curve.png", plot_size_curve, sweep)
    draw(out / "core_fractions.png", plot_core_fractions, sweep, divisions)
    scales = [sweep.setting(0.75, 1.45), sweep.setting(0.75, 1.15), sweep.setting(1.08, 0.65)]
    draw(out / "alluvial_scales.png", plot_alluvial, sweep, scales)
    for match in matches:
        name = "".join(filter(str.isalnum, match.division.name)).lower()
        draw(out / f"alluvial_{name}.png", plot_alluvial, sweep, [match.setting], match.division)
    for alpha, gamma in PAPER_SETTINGS:
        path = out / f"landscape_alpha{alpha}_gamma{gamma}.png"
        draw(path, plot_setting, balanced, sweep.setting(alpha, gamma))

    between = np.linspace(*LAST_GAMMA, MAP_ALPHAS)[1:-1].round(3).tolist()
    everything = joined(sweep, sweep_alphas(balanced, between, map_runs, options.seed))
    draw(out / "robustness_map.png", plot_robustness_map, everything, divisions)
    everything.to_frame().to_csv(out / "settings.csv", index=False)

    tables = (
        f"{settings_table(sweep)}\n{comparison_table(matches)}\n"
        f"The {len(sweep.settings)} settings of {options.runs:,} runs took {sweep_seconds:.0f} s "
        f"on {available_cores()} cores. With the figures, and {map_runs:,} runs for each of the "
        f"map's {len(everything.settings) - len(sweep.settings)} other settings, "
        f"it all took {time.perf_counter() - start:.0f} s.\n"
    )
    (out / "tables.md").write_text(tables, encoding="utf-8")
    print(tables)


if __name__ == "__main__":
    try:
        main()
    except hic.HicError as error:
        raise SystemExit(str(error)) from None
