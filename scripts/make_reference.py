"""Write docs/reference.md from the public names and the command's options."""

import argparse
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import napari_hic as hic
from napari_hic.cli.main import COMMANDS, parser_of
from napari_hic.model.runtime.parameters import help_of, summary_of

PATH = Path(__file__).parents[1] / "docs" / "reference.md"

_TOPICS = {
    "io": "Files",
    "matrix": "Maps",
    "tads": "Domains",
    "communities": "Communities",
    "studies": "Studies and simulations",
    "model": "Clusters",
}


def reference() -> str:
    public = {name: getattr(hic, name) for name in sorted(hic.__all__)}
    lines = [
        "# Reference",
        "",
        "The public functions (`import napari_hic as hic`), their results and the command.",
        "`python scripts/make_reference.py` writes this page from the code.",
    ]
    for package, topic in _TOPICS.items():
        lines += ["", f"## {topic}"]
        for name, function in public.items():
            if inspect.isfunction(function) and function.__module__.split(".")[1] == package:
                lines += _function(name, function)
    types = ((f"`{n}`", summary_of(kind)) for n, kind in public.items() if inspect.isclass(kind))
    lines += ["", "## Types", *_table(("Type", "Meaning"), types), *_commands()]
    return "\n".join([*lines, ""])


def _function(name: str, function: Callable[..., Any]) -> Iterator[str]:
    signature, helps = inspect.signature(function), help_of(function)
    bare = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
    description = (inspect.getdoc(function) or "").partition("\nParameters\n")[0].strip()
    yield from ("", f"### {name}", "", f"`hic.{name}{inspect.Signature(bare)}`", "", description)
    rows = [(f"`{one.name}`", helps[one.name]) for one in bare if one.name in helps]
    yield from _table(("Argument", "Meaning"), rows) if rows else ()


def _commands() -> Iterator[str]:
    """A group of options that several subcommands have is listed once."""
    first_with: dict[tuple[tuple[str, str], ...], str] = {}
    yield from ("", "## The command")
    for name, summary in COMMANDS.items():
        yield from ("", f"### napari-hic {name}", "", summary)
        own, shared = [], []
        for group in parser_of(name)._action_groups:
            rows = tuple(_option(one) for one in group._group_actions if one.dest != "help")
            if len(rows) > 1 and first_with.setdefault(rows, name) != name:
                shared.append(
                    f"{group.title} (as in [{first_with[rows]}](#napari-hic-{first_with[rows]}))"
                )
            else:
                own += rows
        yield from _table(("Option", "Meaning"), own)
        yield from ("", f"Further options: {'; '.join(shared)}.") if shared else ()


def _option(action: argparse.Action) -> tuple[str, str]:
    value = "{" + ",".join(action.choices) + "}" if action.choices else action.dest.upper()
    words = [", ".join(action.option_strings), "" if action.nargs == 0 else action.metavar or value]
    return f"`{' '.join(filter(None, map(str, words)))}`", str(action.help) % vars(action)


def _table(header: tuple[str, str], rows: Iterable[tuple[str, str]]) -> Iterator[str]:
    yield ""
    for row in (header, ("---", "---"), *rows):
        yield "| " + " | ".join(re.sub(r"\|", r"\\|", cell) for cell in row) + " |"


if __name__ == "__main__":
    PATH.write_text(reference(), "utf-8")
