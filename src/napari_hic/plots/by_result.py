"""The plots that each kind of result has, for the window and the command alike."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from napari_hic.communities.compare_annotation import Comparison
from napari_hic.communities.divisions import Division
from napari_hic.communities.landscape import Landscape
from napari_hic.communities.sweeps.sweep import Sweep
from napari_hic.matrix.decay import DistanceDecay
from napari_hic.model.history import Result
from napari_hic.plots import assessment, domains, sweep
from napari_hic.plots.alluvial import plot_alluvial
from napari_hic.plots.averages import drawings_of
from napari_hic.plots.click_targets import Hotspots
from napari_hic.plots.conditions.agreement import plot_agreement
from napari_hic.plots.conditions.changes import plot_amplitudes, plot_volcano
from napari_hic.plots.decay import plot_decay
from napari_hic.plots.landscape import plot_landscape
from napari_hic.studies.averages.average import Average
from napari_hic.studies.conditions.agreement import Agreement
from napari_hic.studies.conditions.differences import Differences
from napari_hic.studies.conditions.loci import PLURALS
from napari_hic.studies.single_cells.boundary_frequency import BoundaryFrequency
from napari_hic.studies.smoothing_check.assessment import Assessment
from napari_hic.studies.smoothing_check.depths import DepthSeries
from napari_hic.tads.compare import MEASURES, DomainComparison
from napari_hic.tads.enrichment import Enrichment
from napari_hic.tads.hicseg import HicsegDomains

Drawing = Callable[[Figure], Hotspots | None]

_SCORES = {
    "Held-out contact": "excess",
    "ARI": "ari",
    "Boundary F1": "f1",
    "Invented boundaries": "invented",
}


def figures_of(result: Result, others: Iterable[Result] = ()) -> dict[str, Drawing]:
    """By title, the main one first: functions that draw on an empty figure.

    An annotation among the ``others`` lends its colors to a comparison that was made with it.
    """
    match result:
        case Landscape():
            return {"Landscape": _on_axes(plot_landscape, land=result)}
        case Sweep():
            return _of_sweep(result, [])
        case Comparison():
            return _of_comparison(result, others)
        case Average():
            return {**drawings_of(result)}
        case DistanceDecay():
            return {"Distance decay": _on_axes(plot_decay, decay=result)}
        case Assessment():
            violins = partial(_on_axes, assessment.plot_violins, assessment=result)
            scores = {title: score for title, score in _SCORES.items() if score in result.scores}
            drawings = {title: violins(score=score) for title, score in scores.items()}
            return drawings | {"Maps and domains": partial(assessment.plot_map_grid, result)}
        case DepthSeries():
            return {"Scores against depth": partial(assessment.plot_depths, result)}
        case DomainComparison():
            heat_map = partial(_on_axes, domains.plot_comparison, comparison=result)
            return {title: heat_map(measure=measure) for measure, title in MEASURES.items()}
        case Agreement():
            return {"Replicates": partial(plot_agreement, result)}
        case Differences():
            return _of_differences(result)
        case Enrichment():
            return {"Enrichment": _on_axes(domains.plot_enrichment, enrichment=result)}
        case HicsegDomains() if result.likelihood is not None:
            return {"Likelihood": _on_axes(domains.plot_likelihood, domains=result)}
        case BoundaryFrequency():
            plot = assessment.plot_boundary_frequency
            return {"Boundary frequency": _on_axes(plot, frequency=result)}
    return {}


def _of_sweep(swept: Sweep, divisions: list[Division]) -> dict[str, Drawing]:
    marked = partial(_on_axes, sweep=swept, divisions=divisions)
    drawings = {
        "Robustness curve": marked(sweep.plot_robustness_curve),
        "Core plot": marked(sweep.plot_core_fractions),
        "Robustness map": marked(sweep.plot_robustness_map),
    }
    if divisions:
        return drawings
    return drawings | {
        "Size curve": _on_axes(sweep.plot_size_curve, sweep=swept),
        "Alluvial diagram": _on_axes(plot_alluvial, sweep=swept),
    }


def _of_comparison(comparison: Comparison, others: Iterable[Result]) -> dict[str, Drawing]:
    swept, given = comparison.sweep, comparison.history.inputs.get("annotation")
    known = next((other for other in others if other.history is given), None)
    alluvials = {
        f"Alluvial diagram, {match.division.name}": _on_axes(
            plot_alluvial,
            sweep=swept,
            settings=[match.setting],
            division=match.division,
            known=known,
        )
        for match in comparison.matches
    }
    table = {"Table": _on_axes(sweep.plot_comparison_table, comparison=comparison)}
    return table | _of_sweep(swept, comparison.divisions) | alluvials


def _of_differences(found: Differences) -> dict[str, Drawing]:
    others = list(dict.fromkeys(found.conditions))[1:]

    def volcanoes(title: str, kind: str | None) -> dict[str, Drawing]:
        draw = partial(_on_axes, plot_volcano, differences=found, kind=kind)
        return {title + f", {one}" * (len(others) > 1): draw(condition=one) for one in others}

    drawings = volcanoes("Volcano plot", None)
    drawings["Overall strength"] = _on_axes(plot_amplitudes, differences=found)
    for kind in found.amplitudes:
        drawings |= volcanoes(f"Volcano plot of {PLURALS[kind]}", kind)
    return drawings


def _on_axes(plot: Callable[..., Hotspots | None], **data: Any) -> Drawing:
    return lambda figure: plot(axes=figure.subplots(), **data)
