"""A Python script that makes a result again from its history."""

import keyword
import math
import textwrap
from collections.abc import Mapping
from dataclasses import asdict
from os import PathLike, fspath
from typing import Any, get_type_hints

import numpy as np

import napari_hic as hic
from napari_hic.model.bins import Bins
from napari_hic.model.errors import HicError
from napari_hic.model.history import PART, Given, History, Result
from napari_hic.model.region import Region
from napari_hic.model.runtime.analysis import DESCRIPTIONS, Description
from napari_hic.model.runtime.parameters import data_types
from napari_hic.model.work.project import Project

_WIDTH = 96
# Steps that were given an array, which no history holds, and the argument that took it.
_ARRAY_ARGUMENTS = {"ContactMap.from_matrix": "matrix", "apply_weights": "weights"}
_METHODS = (
    *("Annotation.to_track", "Annotation.to_domains", "CellStack.cell", "CellStack.select"),
    "Ensemble.partition",
)


def replay_script(result: Result) -> str:
    """A Python script that reads the same files and makes the same result, named ``result``.

    Where an array was given in place of a file, the script says which file to put it in.

    Returns
    -------
    str
        The text of the script.

    Examples
    --------
    >>> counts = hic.read(hic.sample_path(), region="chrB", bin_size=100_000)
    >>> balanced = hic.normalize(counts)
    >>> "hic.normalize(" in hic.replay_script(balanced)
    True
    """
    history = history_of(result)
    script = _Script()
    name = script.variable(history)
    if history.function == "divisions":
        name = f"next(one for one in {name} if one.name == {_literal(vars(result)['name'])})"
    elif (made := _made_by(history.function)) and not isinstance(result, made):
        raise HicError(f"This is only a part of what {history.function} gave; replay the whole.")
    versions = ", ".join(sorted({_literal(step.version) for step in history.steps()}))
    return "\n".join(
        [
            f"# Makes a result again. It was first made with napari-hic {versions}.",
            *sorted(script.imports, key=lambda line: (line.startswith("from"), line)),
            "",
            *script.lines,
            f"result = {name}",
            "print(result)",
            "",
        ]
    )


def history_of(result: Result) -> History:
    """The history of one result, or a `HicError` that says why there is none to tell."""
    if not isinstance(result, Result) or isinstance(result, Project):
        raise HicError(f"Give one result, not {type(result).__name__} data.")
    if not result.history.function:
        raise HicError("This result has no history: it is unfinished, or was built by hand.")
    return result.history


def description_of(function: str) -> Description | None:
    """That of a public analysis, whose module is imported if need be."""
    return DESCRIPTIONS.get(function) if _made_by(function) else None


class _Script:
    def __init__(self) -> None:
        self.imports = {"import napari_hic as hic"}
        self.lines: list[str] = []
        self._by_step: dict[History, str] = {}
        self._by_call: dict[str, str] = {}
        self._files = 0

    def variable(self, step: History) -> str:
        """The name that holds a step's result, with the lines that make it added if need be."""
        if step not in self._by_step:
            inputs = {_name(name): self._data(given) for name, given in step.inputs.items()}
            call = self._call(step, inputs)
            if call not in self._by_call:
                stem = _name(step.function.rpartition(".")[2] or "given")
                self._by_call[call] = f"{stem}_{len(self._by_call) + 1}"
                if step.notes.get("finished") is False:
                    self.lines.append("# This step was stopped early. Here it runs to its end.")
                self.lines.append(f"{self._by_call[call]} = {call}")
            self._by_step[step] = self._by_call[call]
        return self._by_step[step]

    def _data(self, given: Given) -> str:
        if isinstance(given, History):
            return self.variable(given)
        if isinstance(given, Mapping):
            items = (f"{_literal(name)}: {self._data(one)}" for name, one in given.items())
            return "{" + ", ".join(items) + "}"
        return f"[{', '.join(map(self._data, given))}]"

    def _call(self, step: History, inputs: dict[str, str]) -> str:
        function = step.function
        # How many cores there are is the business of the machine that runs the script.
        settings = {_name(k): _literal(v) for k, v in step.parameters.items() if k != "workers"}
        if description := description_of(function):
            settings |= {
                k: _literal(v) for k, v in description.formerly.items() if k not in settings
            }
        if not function:
            return f"hic.load({self._ask_for('The data built by hand', '.hicproj', 'hic.save')})"
        if function == PART:
            return f"{inputs['self']}.{_name(step.parameters['name'])}"
        if function in _METHODS:
            return _call_text(f"{inputs.pop('self')}.{function.partition('.')[2]}", settings)
        if function == "MapSource.read":
            self.imports.add("from napari_hic.io.in_memory import MapSource")
            source = f"MapSource({inputs['contacts']})"
            return f"{source}.read({_call_text(f'{source}.bins', settings)})"
        if function == "divisions":
            self.imports.add("from napari_hic.communities.divisions import divisions")
            return _call_text(function, inputs | settings)
        if argument := _ARRAY_ARGUMENTS.get(function):
            self.imports.add("import numpy as np")
            inputs[argument] = f"np.load({self._ask_for(f'The {argument}', '.npy', 'np.save')})"
        elif not _made_by(function):
            raise HicError(f"The step {function!r} is unknown to this version of napari-hic.")
        return _call_text(f"hic.{function}", inputs | settings)

    def _ask_for(self, what: str, suffix: str, saver: str) -> str:
        self._files += 1
        file = f"input_{self._files}{suffix}"
        self.lines.append(f"# {what} came from no file. First put it in {file} with {saver}.")
        return repr(file)


def _made_by(function: str) -> tuple[type[Result], ...]:
    """What a public function returns. A history from a file may name no other function."""
    found = getattr(hic, function) if function in vars(hic)["__all__"] else None
    if found is None or isinstance(found, type | str):
        return ()
    return data_types(get_type_hints(found).get("return"))


def _call_text(function: str, arguments: Mapping[str, str]) -> str:
    given = [f"{name}={value}" for name, value in arguments.items()]
    if len(line := f"{function}({', '.join(given)})") <= _WIDTH - 20:
        return line
    return f"{function}(\n" + "".join(f"    {argument},\n" for argument in given) + ")"


def _name(name: Any) -> str:
    if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
        raise HicError(f"The history holds the name {name!r}, which no step has.")
    return name


def _literal(value: Any) -> str:
    """Python for a plain value. Text stays text, whatever it holds."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or isinstance(value, bool | int | float | str | PathLike):
        return repr(fspath(value) if isinstance(value, PathLike) else value)
    if isinstance(value, Bins | Region):
        return f"hic.{type(value).__name__}({', '.join(map(_literal, asdict(value).values()))})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if not isinstance(value, list | tuple | range):
        raise HicError(f"A setting of the type {type(value).__name__} cannot stand in a script.")
    items = ", ".join(map(_literal, value))
    if all(isinstance(item, int | float) for item in value):
        items = textwrap.fill(items, _WIDTH, subsequent_indent=" " * 8, break_on_hyphens=False)
    return f"({items}{',' * (len(value) == 1)})" if isinstance(value, tuple) else f"[{items}]"
