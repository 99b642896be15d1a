"""Puts the command's subcommands and options, from its parsers, in place of a marker."""

import re

from napari_hic.cli.main import COMMANDS, parser_of

MARKER = "<!-- subcommands -->"


def sections():
    """A group of options that several subcommands have is listed once."""
    first_with = {}
    for name in ("", *COMMANDS):
        parser, shared = parser_of(name), []
        yield f"## {parser.prog}\n\n{escaped(parser.description)}"
        for group in parser._action_groups:
            options = tuple(option(one) for one in group._group_actions if one.dest != "help")
            if len(options) > 1 and (first := first_with.setdefault(options, name)) != name:
                shared.append(f"{group.title} (as in [{first}](#napari-hic-{first}))")
            else:
                yield from options
        if shared:
            yield f"Further options: {'; '.join(shared)}."


def option(action):
    value = "{" + ",".join(action.choices) + "}" if action.choices else action.dest.upper()
    names = action.metavar if isinstance(action.metavar, tuple) else [action.metavar or value]
    words = [", ".join(action.option_strings), *(() if action.nargs == 0 else names)]
    return f"`{' '.join(filter(None, words))}`\n: {escaped(action.help % vars(action))}"


def escaped(text):
    """Plain text as Markdown. An option's name becomes code, or its hyphens would be a dash."""
    return re.sub(r"--[a-z-]+", r"`\g<0>`", re.sub(r"[\\*_<\[]", r"\\\g<0>", text))


def fill_in(app, page, source):
    if MARKER in source[0]:
        source[0] = source[0].replace(MARKER, "\n\n".join(sections()))


def setup(app):
    app.connect("source-read", fill_in)
