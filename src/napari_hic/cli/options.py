"""Command-line options made from the signatures of analyses."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from napari_hic.cli.terminal import UsageError
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.parameters import BASE_PAIRS, Parameter, parameters_of
from napari_hic.studies.running.workflow import Step

_METAVARS = {int: "N", float: "X"}


@dataclass(frozen=True)
class Options:
    """The options of one step of a workflow, under a ``title`` in the help."""

    title: str
    step: Step

    @cached_property
    def functions(self) -> Mapping[str, Callable[..., Any]]:
        return self.step.functions

    def add_to(self, parser: argparse.ArgumentParser) -> Any:
        """Add the options, and give their group."""
        group, step = parser.add_argument_group(self.title), self.step
        if step.choice:
            on_counts = f" {' and '.join(step.on_counts)} starts from the counts." * bool(
                step.on_counts
            )
            group.add_argument(
                f"--{step.choice}",
                type=lambda name: name.lower().replace("-", "_"),
                choices=self.functions,
                help=f"The {step.choice}.{on_counts} (default: {self._default})",
            )
        if step.switch and parser.get_default(step.switch[0]) is None:
            group.add_argument(f"--{step.switch[0]}", action="store_true", help=step.switch[1])
        for name, users in self._users().items():
            first = next(iter(users.values()))
            kind: dict[str, Any] = (
                {"action": argparse.BooleanOptionalAction}
                if first.type is bool
                else {"metavar": _metavar(first)}
            )
            group.add_argument(self._flag(name), help=self._help(users).replace("%", "%%"), **kind)
        return group

    def given(self, arguments: argparse.Namespace) -> dict[str, Any]:
        """By the settings' names, what the user typed."""
        typed = {name: vars(arguments)[self.step.prefix + name] for name in self._users()}
        return {name: value for name, value in typed.items() if value is not None}

    def bound(self, arguments: argparse.Namespace) -> partial[Any] | None:
        """The chosen function with its settings, or None if the step is not switched on."""
        picked = vars(arguments).get(self.step.choice)
        if self.step.switch and not vars(arguments)[self.step.switch[0]]:
            if picked:
                raise UsageError(f"--{self.step.choice} needs --{self.step.switch[0]}.")
            self.refuse(arguments, f"needs --{self.step.switch[0]}")
            return None
        choice = picked or self._default
        return partial(self.functions[choice], **self.values(arguments, choice))

    def usual(self, arguments: argparse.Namespace) -> partial[Any]:
        """The function that is chosen by default, with its default settings."""
        function = self.functions[self._default]
        return partial(function, **_cores(function, arguments))

    def values(self, arguments: argparse.Namespace, choice: str = "") -> dict[str, Any]:
        """The checked settings for one of the functions. Those not given keep its defaults."""
        own = parameters_of(self.functions[choice])
        values = _cores(self.functions[choice], arguments)
        for name, typed in self.given(arguments).items():
            if name not in own:
                users = " or ".join(self._users()[name])
                raise UsageError(f"{self._flag(name)} goes with {users}, not with {choice}.")
            try:
                values[name] = typed if isinstance(typed, bool) else own[name].parse(typed)
            except HicError as error:
                raise UsageError(f"{self._flag(name)}: {error}") from None
        return values

    def refuse(self, arguments: argparse.Namespace, reason: str) -> None:
        """No option is silently ignored. ``reason`` follows the option's name."""
        if given := self.given(arguments):
            raise UsageError(f"{self._flag(next(iter(given)))} {reason}.")

    @property
    def _default(self) -> str:
        return self.step.default or next(iter(self.functions))

    def _users(self) -> dict[str, dict[str, Parameter]]:
        """By setting, the functions that have it."""
        users: dict[str, dict[str, Parameter]] = {}
        for choice, function in self.functions.items():
            for name, parameter in parameters_of(function).items():
                if name not in (*self.step.omit, "workers"):
                    users.setdefault(name, {})[choice] = parameter
        return users

    def _flag(self, name: str) -> str:
        return "--" + (self.step.prefix + name).replace("_", "-")

    def _help(self, users: Mapping[str, Parameter]) -> str:
        choices_by_text: dict[str, list[str]] = {}
        for choice, parameter in users.items():
            choices_by_text.setdefault(_help_of(parameter), []).append(choice)
        return " ".join(
            text if len(choices) == len(self.functions) else f"{', '.join(choices)}: {text}"
            for text, choices in choices_by_text.items()
        )


def _cores(function: Callable[..., Any], arguments: argparse.Namespace) -> dict[str, Any]:
    return {"workers": arguments.workers} if "workers" in parameters_of(function) else {}


def _metavar(parameter: Parameter) -> str:
    if parameter.choices and not parameter.many:
        return "{" + ",".join(map(str, parameter.choices)) + "}"
    one = "LENGTH" if BASE_PAIRS in parameter.marks else _METAVARS.get(parameter.type, "NAME")
    return f"{one},..." if parameter.many else one


def _help_of(parameter: Parameter) -> str:
    text, default = parameter.help, parameter.default
    if parameter.many and parameter.choices and set(parameter.choices) != set(default or ()):
        text += f" Any of {', '.join(parameter.choices)}."
    if parameter.required or default is None or default is False:
        return text
    return f"{text} (default: {', '.join(map(str, default)) if parameter.many else default})"
