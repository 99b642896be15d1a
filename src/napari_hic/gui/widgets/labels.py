"""Settings and their choices in a biologist's words. One that is not here reads as its name."""

from typing import Any

from napari_hic.model.names import title_of
from napari_hic.studies.smoothing_check.smoothings import SMOOTHINGS

# "function.setting" comes before "setting".
_LABELS = {
    "add_to_diagonal": "Add to the diagonal",
    "alpha": "Fall with distance",
    "alphas": "Falls with distance",
    "background_dropout": "Zeros outside domains",
    "bridge": "Span gaps of (bins)",
    "by_group": "One for each group",
    "calibrated": "As for new reads",
    "call_loops.reach": "Longest loop",
    "check": "Test against noise",
    "chrom": "Chromosome",
    "controls": "Control maps",
    "curve": "Plot the likelihood",
    "d_max": "Least difference",
    "decay": "Fall with distance",
    "depth": "Neighbors' count",
    "design": "Scored against",
    "diagonal": "Fit the diagonal",
    "distribution": "Kind of noise",
    "dropout": "Zeros in domains",
    "embed.method": "Layout of the plot",
    "flank": "Flank (bins)",
    "fraction": "Share of the reads",
    "fractions": "Shares of the reads",
    "gamma": "Fineness",
    "gammas": "Finenesses",
    "held_out": "Use held-out reads",
    "hicrep.radius": "Blur (bins)",
    "ignore_diagonals": "Diagonals left out",
    "kinds": "What to test",
    "level": "Insulation level",
    "levels": "Insulation levels",
    "mad_max": "Mask below (MADs)",
    "match_depth": "Match the depths",
    "max_bins": "Most bins at once",
    "max_contacts": "Most contacts",
    "max_distance": "Longest distance",
    "max_q": "False discovery rate",
    "max_segments": "Most segments",
    "min_change": "Least change (log2)",
    "min_contacts": "Fewest contacts",
    "min_strength": "Least valley depth",
    "normalize.method": "Balanced by",
    "null_model": "Expected contact",
    "p": "Share of runs to agree",
    "penalty": "Cost of a boundary",
    "pileup.kind": "Pile up as",
    "radius": "Radius (bins)",
    "reach": "Reach (bins)",
    "refine": "Test against noise",
    "replicates": "Draws or cells",
    "resamples": "Redraws",
    "restart": "Chance of restart",
    "seed": "Random seed",
    "sigma": "Blur (bins)",
    "size": "Community size",
    "sizes": "Sizes (bins)",
    "subsample.method": "How to thin",
    "test": "TopDom's own test",
    "tolerance": "Match within (bins)",
    "window": "Window (bins)",
}
_CHOICES = {
    "kr": "Knight-Ruiz (KR)",
    "ice": "iterative correction (ICE)",
    "vc": "coverage (VC)",
    "sqrt-vc": "square root of coverage",
    "binomial": "keep or drop each read",
    "multinomial": "draw a fixed number",
    "power-law": "a power law",
    "observed": "this map's own decay",
    "fair": "other reads",
    "paper": "as in the paper",
    "mds": "quick (MDS)",
    "densmap": "as in the paper (densMAP)",
    **{name: recipe.title for name, recipe in SMOOTHINGS.items()},
}
_NAMING_A_CALLER = ("caller", "callers")


def label_of(function: str, setting: str) -> str:
    return _LABELS.get(f"{function}.{setting}") or _LABELS.get(setting) or title_of(setting)


def choice_label(setting: str, choice: Any) -> str:
    return title_of(choice) if setting in _NAMING_A_CALLER else _CHOICES.get(choice, str(choice))
