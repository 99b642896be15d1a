"""A methods paragraph for a paper, from a result's history.

A step without a sentence here gets one from its docstring, so a new analysis needs nothing.
"""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import napari_hic as hic
from napari_hic.io.exports.replay_script import history_of
from napari_hic.model.history import PART, History, Result
from napari_hic.model.region import format_length, list_names
from napari_hic.model.runtime.parameters import summary_of

_REFERENCES = {
    "Blondel et al. 2008": "J. Stat. Mech. P10008",
    "Crane et al. 2015": "Nature 523:240",
    "Holmgren et al. 2022": "arXiv:2212.08456",
    "Imakaev et al. 2012": "Nat. Methods 9:999",
    "Knight and Ruiz 2013": "IMA J. Numer. Anal. 33:1029",
    "Lévy-Leduc et al. 2014": "Bioinformatics 30:i386",
    "Lieberman-Aiden et al. 2009": "Science 326:289",
    "Liu and Lin 2025": "PLoS One 20:e0327100",
    "Rao et al. 2014": "Cell 159:1665",
    "Shin et al. 2016": "Nucleic Acids Res. 44:e70",
    "Yang et al. 2017": "Genome Res. 27:1939",
    "Zhan et al. 2017": "Genome Res. 27:479",
    "Zhou et al. 2019": "PNAS 116:14011",
}
# Methods that a setting can name. Each is cited wherever it is chosen.
_CHOICES = {
    "kr": "Knight-Ruiz balancing (Knight and Ruiz 2013)",
    "ice": "iterative correction (Imakaev et al. 2012)",
    "vc": "coverage (Lieberman-Aiden et al. 2009)",
    "sqrt-vc": "the square root of coverage (Rao et al. 2014)",
    "topdom": "TopDom (Shin et al. 2016)",
    "hicseg": "HiCseg (Lévy-Leduc et al. 2014)",
    "catch": "CaTCH (Zhan et al. 2017)",
    "insulation": "the insulation score (Crane et al. 2015)",
}
_LOUVAIN = "the Louvain method (Blondel et al. 2008) with a distance-dependent null model"
_HOLMGREN = "(Holmgren et al. 2022)"
# A setting in braces stands in the sentence. The others follow it.
_SENTENCES = {
    "": "Data without a recorded origin were supplied",
    "read": "Contacts in {region} were read from {path} in bins of {bin_size}",
    "open_cells": "Single cells' contacts in {region} were read from {paths} in bins of {bin_size}",
    "read_annotation": "Features were read from {path}",
    "ContactMap.from_matrix": "Contacts on {chrom} were given as a matrix in bins of {bin_size}",
    "MapSource.read": "The map was cut to {region} in bins of {bin_size}",
    "CellStack.cell": "The cell {name} was taken",
    "CellStack.select": "The cells {names} were selected",
    "Annotation.to_track": "The features were summarized in the bins of {bins}",
    "Annotation.to_domains": "The features' ends were moved to the nearest bin edges of {bins}",
    "Ensemble.partition": "The partition of run {run} was taken",
    PART: 'Of this result, the part "{name}" was taken',
    "divisions": "The known structure was laid on the bins of {bins}",
    "apply_weights": "Rows and columns were multiplied by given weights",
    "normalize": "The map was normalized by {method}",
    "random_walk": "The map was smoothed by a random walk (Liu and Lin 2025)",
    "random_walk_with_restart": "The map was smoothed by a random walk with restart "
    "(Liu and Lin 2025)",
    "schicluster": "The map was imputed as in scHiCluster (Zhou et al. 2019)",
    "box_filter": "The map was smoothed by a mean filter",
    "subsample": "The reads were subsampled",
    "remaining_reads": "The reads that the subsample did not take were kept",
    "resample": "Each count was redrawn from a Poisson distribution",
    "observed_over_expected": "Each contact was divided by the mean at its distance",
    "pearson_map": "The rows of observed over expected contacts were correlated",
    "distance_decay": "A power law was fitted to contact probability against distance",
    "compartments": "Compartments were taken from a leading eigenvector "
    "(Lieberman-Aiden et al. 2009)",
    "hicrep": "The maps were compared by HiCRep's stratum-adjusted correlation (Yang et al. 2017)",
    **{
        caller: f"Domains were called with {_CHOICES[caller]}"
        for caller in ("topdom", "hicseg", "catch", "insulation")
    },
    "catch_levels": f"Nested domains were called with {_CHOICES['catch']}",
    "boundary_confidence": "Domains were called with {caller}, and each boundary's confidence was "
    "the share of {resamples} Poisson resamples of the counts in which it recurred",
    "confident_domains": "Boundaries with a confidence below {threshold} were removed",
    "boundary_frequency": "Domains were called in each cell with {caller}, and the share of cells "
    "with a boundary was found for each bin",
    "boundary_enrichment": "The density of peaks was measured around the boundaries",
    "compare_domains": "The sets of domains were compared in pairs",
    "louvain": f"The map was divided into communities {{runs}} times by {_LOUVAIN}",
    "landscape": f"The partitions were clustered by their weighted Jaccard distance {_HOLMGREN}",
    "cores": f"Core communities were found by significance clustering {_HOLMGREN}",
    "embed": "The partitions were embedded in two dimensions",
    "compare_peaks": "Two clusters of partitions were compared bin by bin",
    "sweep": f"The agreement between runs of {_LOUVAIN} was measured over a grid {_HOLMGREN}",
    "find_robust_scales": f"The scales were sought at which runs of {_LOUVAIN} agree {_HOLMGREN}",
    "compare_annotation": "The communities were compared with known structure by adjusted mutual "
    "information",
    "assess_smoothing": "The effect of smoothing on {callers} was assessed (Liu and Lin 2025)",
    "assess_depths": "The effect of smoothing was assessed at several depths (Liu and Lin 2025)",
    "filter_cells": "Cells were filtered by their number of contacts",
    "composite": "The cells' contacts were added up",
    "simulate_blocks": "A map of uniform blocks was simulated (Liu and Lin 2025)",
    "simulate_domains": "A map with domains and dropout was simulated (Liu and Lin 2025)",
    "simulate_chromosome": "A chromosome with compartments, domains and loops was simulated",
}
_UNSAID = ("workers",)
_FINDINGS = ("masked_bins", "wanted_size", "chosen_gammas", "rebalanced_by", "finished_by")


def methods_text(result: Result) -> str:
    """A paragraph that tells how a result was made, with its settings, and then the references."""
    steps = list(dict.fromkeys(history_of(result).steps()))
    versions = " and ".join(sorted({step.version for step in steps}))
    # Inputs that were read twice are told once.
    told = dict.fromkeys((_sentence(step), str(step)) for step in steps)
    paragraph = " ".join(
        [f"The analysis used napari-hic {versions}.", *(sentence for sentence, _ in told)]
    )
    cited = [f"{work}. {place}." for work, place in _REFERENCES.items() if work in paragraph]
    return "\n".join([paragraph, *(["", "References", *cited] if cited else []), ""])


def _sentence(step: History) -> str:
    if step.function == "edit_domains":
        return f"The domains were edited by hand, leaving {len(step.parameters['starts']):,}."
    # Among the notes are the settings that a caller chose inside another analysis.
    found = {name: value for name, value in step.notes.items() if name in _FINDINGS}
    if "caller" in step.parameters:
        found = dict(step.notes)
    settings = {
        name: _words(name, value)
        for name, value in {**step.parameters, **found}.items()
        if value is not None and name not in _UNSAID
    }
    if "balanced" in step.inputs:  # The sentences before this one tell how.
        settings.pop("balance", None)
    elif step.parameters.get("balance") is True:
        settings["balance"] = _CHOICES["kr"]
    if (template := _SENTENCES.get(step.function)) is None:
        return _from_docstring(step.function, settings)
    rest = {name: words for name, words in settings.items() if f"{{{name}}}" not in template}
    stopped = ", and stopped early" if step.notes.get("finished") is False else ""
    return f"{template.format_map(settings)}{_listed(rest)}{stopped}."


def _from_docstring(function: str, settings: Mapping[str, str]) -> str:
    known = function in vars(hic)["__all__"]
    purpose = f" Its purpose: {summary_of(getattr(hic, function))}" if known else ""
    return f"The function {function} was applied{_listed(settings)}.{purpose}"


def _listed(settings: Mapping[str, str]) -> str:
    listed = "; ".join(f"{name} = {words}" for name, words in settings.items())
    return f", with {listed}" if listed else ""


def _words(name: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        words = [_words(name, item) for item in value]
        is_names = name in ("paths", "names", "cells")
        return list_names(words) if is_names else ", ".join(words)
    if name in ("path", "paths", "bin_table"):
        # The folders on the author's disk are no part of a paper.
        return PurePath(str(value).partition("::")[0]).name
    if name in ("method", "caller", "callers"):
        return _CHOICES.get(value, str(value))
    if name == "bin_size":
        short = format_length(value)
        return short if float(f"{value:.3g}") == value else f"{value:,} bp"
    return f"{value:.12g}" if isinstance(value, float) else str(value)
