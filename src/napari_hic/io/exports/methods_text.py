"""A methods paragraph for a paper, from a result's history and its analyses' own sentences."""

from typing import Any

from napari_hic.io.exports.private_paths import public_steps
from napari_hic.io.exports.replay_script import description_of, history_of
from napari_hic.model.history import PART, History, Result
from napari_hic.model.names import title_of
from napari_hic.model.region import format_length, list_names
from napari_hic.model.runtime.analysis import Description

# The steps that are no analyses.
_SENTENCES = {
    "": "Data without a recorded origin were supplied",
    "read": "Contacts in {region} were read from {path} in bins of {bin_size}",
    "open_cells": "Maps of {region} were read from {paths} in bins of {bin_size}",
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
}
_UNSAID = ("workers", "starts", "ends")
_NAMING_A_CALLER = ("caller", "callers")


def methods_text(result: Result) -> str:
    """A paragraph that tells how a result was made, with its settings, and then the references."""
    history = history_of(result)
    steps = public_steps(history)
    versions = " and ".join(sorted({step.version for step in steps}))
    # Inputs that were read twice are told once.
    told = dict.fromkeys(
        zip(map(_sentence, steps), map(str, dict.fromkeys(history.steps())), strict=True)
    )
    paragraph = " ".join(
        [f"The analysis used napari-hic {versions}.", *(sentence for sentence, _ in told)]
    )
    named = {"normalize", *(name for step in steps for name in (step.function, *_callers(step)))}
    works = {work for name in named for work in _description(name).citations}
    cited = [work.reference for work in sorted(works) if work.name in paragraph]
    return "\n".join([paragraph, *(["", "References", *cited] if cited else []), ""])


def _description(function: str) -> Description:
    if function in _SENTENCES:
        return Description(_SENTENCES[function])
    # A name from a file must not be read as a template.
    name = function.replace("{", "{{").replace("}", "}}")
    return description_of(function) or Description(f"The function {name} was applied")


def _callers(step: History) -> list[str]:
    given = [step.parameters.get(name) or () for name in _NAMING_A_CALLER]
    return [str(one) for value in given for one in ([value] if isinstance(value, str) else value)]


def _sentence(step: History) -> str:
    own = _description(step.function)
    # Among the notes are the settings that a caller chose inside another analysis.
    found = {name: value for name, value in step.notes.items() if name in own.findings}
    if "caller" in step.parameters:
        found = dict(step.notes)
    settings = {
        name: _words(name, value, own)
        for name, value in {**step.parameters, **found}.items()
        if value is not None and name not in _UNSAID
    }
    if "balanced" in step.inputs:  # The sentences before this one tell how.
        settings.pop("balance", None)
    elif step.parameters.get("balance") is True:
        settings["balance"] = _description("normalize").words["kr"]
    rest = [f"{k} = {words}" for k, words in settings.items() if f"{{{k}}}" not in own.sentence]
    listed = f", with {'; '.join(rest)}" if rest else ""
    stopped = ", and stopped early" if step.notes.get("finished") is False else ""
    return f"{own.sentence.format_map(settings)}{listed}{stopped}."


def _words(name: str, value: Any, own: Description) -> str:
    if isinstance(value, list | tuple):
        words = [_words(name, item, own) for item in value]
        is_names = name in ("paths", "names", "cells")
        return list_names(words) if is_names else ", ".join(words)
    if name in _NAMING_A_CALLER:
        works = _description(value).citations[:1]
        return " ".join([title_of(value), *(f"({work})" for work in works)])
    if name == "bin_size":
        short = format_length(value)
        return short if float(f"{value:.3g}") == value else f"{value:,} bp"
    return f"{value:.12g}" if isinstance(value, float) else own.words.get(str(value), str(value))
