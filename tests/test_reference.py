"""Every public name is in the reference and fully documented, and the docstrings' examples run."""

import dataclasses
import doctest
import inspect
import re
import sys
from pathlib import Path
from typing import get_type_hints

import docstring_parser
import pytest

import napari_hic as hic
from napari_hic.model.runtime.parameters import data_types, help_of, parameters_of

ROOT = Path(__file__).parents[1]
PUBLIC = {name: getattr(hic, name) for name in hic.__all__ if name != "__version__"}
FUNCTIONS = {name: one for name, one in PUBLIC.items() if inspect.isfunction(one)}
DATA_CLASSES = {name: one for name, one in PUBLIC.items() if dataclasses.is_dataclass(one)}
EXAMPLES = {
    test.name.removeprefix("napari_hic."): test
    for name, module in sorted(sys.modules.items())  # conftest.py has imported them all.
    if name.startswith("napari_hic.") and ">>>" in inspect.getsource(module)
    for test in doctest.DocTestFinder().find(module, globs={"hic": hic})
    if test.examples
}


def parsed(documented):
    return docstring_parser.parse(documented.__doc__, docstring_parser.Style.NUMPYDOC)


def test_the_reference_has_every_public_name_once():
    pages = "".join(path.read_text("utf-8") for path in ROOT.glob("docs/reference/*.md"))
    assert sorted(re.findall(r"^\.\. auto\w+:: napari_hic\.(\w+)$", pages, re.M)) == sorted(PUBLIC)


def test_every_function_tells_what_it_returns_and_has_an_example():
    with_examples = {name.rpartition(".")[2] for name in EXAMPLES}
    assert FUNCTIONS.keys() - with_examples == set()
    assert [name for name, one in FUNCTIONS.items() if not parsed(one).returns] == []


def test_the_types_that_functions_return_are_public_and_named():
    for name, function in FUNCTIONS.items():
        hint, told = get_type_hints(function)["return"], parsed(function).returns.type_name
        named = [PUBLIC[word] for word in re.findall(r"\w+", told) if word in PUBLIC]
        for kind in data_types(hint):
            assert PUBLIC.get(kind.__name__) is kind, name
            assert any(issubclass(one, kind) for one in named), name


def test_every_data_class_tells_its_attributes():
    lacking = {}
    for name, kind in DATA_CLASSES.items():
        told = {
            attribute
            for base in kind.__mro__[:-1]
            for entry in parsed(base).params
            for attribute in entry.arg_name.split(", ")
        }
        lacking[name] = {one.name for one in dataclasses.fields(kind) if one.name[0] != "_"} - told
    assert {name: untold for name, untold in lacking.items() if untold} == {}


def test_borrowed_help_stays_among_the_parameters():
    """Forms and options take their help from there."""
    for function in (hic.topdom, hic.sweep, hic.find_robust_scales):
        assert all(one.help for one in parameters_of(function).values())
    assert not any(">>>" in text for one in FUNCTIONS.values() for text in help_of(one).values())


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    said = []
    assert runner.run(EXAMPLES[name], out=said.append).failed == 0, "".join(said)


def test_the_citation_is_of_this_version():
    assert f"\nversion: {hic.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
