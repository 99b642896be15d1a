"""A methods paragraph for a paper, from a result's history and its analyses' own sentences."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

from napari_hic.io.exports.private_paths import public_steps
from napari_hic.io.exports.replay_script import description_of, history_of
from napari_hic.model.history import PART, Given, History, Result
from napari_hic.model.names import title_of
from napari_hic.model.region import format_length, list_names
from napari_hic.model.runtime.analysis import Description

_OTHERS = "other parts"
# The steps that are no analyses.
_SENTENCES = {
    _OTHERS: "The same was done for {chroms}",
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
    """A paragraph that tells how a result was made, with its settings, and then the references.

    Returns
    -------
    str
        Plain text for the methods section of a paper.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> "Knight" in hic.methods_text(balanced)
    True
    """
    history = _with_one_part(history_of(result))
    steps = public_steps(history)
    versions = " and ".join(sorted({step.version for step in steps}))
    # Inputs that were read twice are told once.
    told = dict(zip(map(str, dict.fromkeys(history.steps())), steps, strict=True))
    sentences = map(_sentence, _with_reads_joined(_with_last_thresholds(told.values())))
    paragraph = " ".join([f"The analysis used napari-hic {versions}.", *sentences])
    named = {"normalize", *(name for step in steps for name in (step.function, *_callers(step)))}
    works = {work for name in named for work in _description(name).citations}
    cited = [work.reference for work in sorted(works) if work.name in paragraph]
    return "\n".join([paragraph, *(["", "References", *cited] if cited else []), ""])


def _with_one_part(step: History) -> History:
    """Where chromosomes were pooled, the first stands for all, and a step names the others."""
    inputs = {k: _with_one_part(v) if isinstance(v, History) else v for k, v in step.inputs.items()}
    if isinstance(parts := inputs.get("parts"), tuple) and parts[1:]:
        first, *others = (one for one in parts if isinstance(one, History))
        read = (
            next(filter(None, (s.parameters.get("region") for s in one.steps())), "")
            for one in others
        )
        chroms = ", ".join(dict.fromkeys(str(region).rpartition(":")[0] for region in read))
        inputs["parts"] = History(
            _OTHERS,
            {"chroms": chroms or "the other chromosomes"},
            {"self": first},
            version=step.version,
        )
    return replace(step, inputs=inputs) if inputs != step.inputs else step


def _with_last_thresholds(steps: Iterable[History]) -> list[History]:
    """Where changes were called again, the comparison's own thresholds no longer hold."""
    *earlier, last = steps
    for at, step in enumerate(earlier):
        if (step.function, last.function) == ("compare_conditions", "call_changes"):
            kept = {k: v for k, v in step.parameters.items() if k not in last.parameters}
            earlier[at] = replace(step, parameters=kept)
    return [*earlier, last]


def _with_reads_joined(steps: Iterable[History]) -> Iterator[History]:
    """Files that were read one after the other, and alike, share a sentence."""

    def how_read(step: History) -> object:
        return {**step.parameters, "path": ""} if step.function == "read" else step

    for _, alike in groupby(steps, how_read):
        first, *others = alike
        paths = ", ".join(str(one.parameters.get("path")) for one in (first, *others))
        yield replace(first, parameters={**first.parameters, "path": paths}) if others else first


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
    if isinstance(groups := step.inputs.get("conditions"), Mapping):
        settings["conditions"] = ", ".join(f"{name} ({_size(own)})" for name, own in groups.items())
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


def _size(samples: Given) -> str:
    count = 1 if isinstance(samples, History) else len(samples)
    return f"{count} sample{'s' * (count > 1)}"
