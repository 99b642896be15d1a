"""The ``napari-hic`` command. Only the subcommand in use is imported, so help is quick."""

import argparse
import difflib
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from napari_hic.cli.terminal import FAILED, INTERRUPTED, OK, Parser, UsageError, complain
from napari_hic.model.errors import Cancelled, HicError, MissingArgumentError, UnknownLayoutError
from napari_hic.model.version import __version__
from napari_hic.studies.workflows import WORKFLOWS

_OWN_MODULES = {
    "info": "Tell what a map, an annotation or a saved project holds.",
    "plot": "Draw a region with its domains and tracks, or the plots of a saved project.",
    "survey": "Call TADs, compartments and loops, and pile up the loops, with the usual settings.",
}
"""Each is a module of ``cli.commands`` with ``add_arguments(parser)`` and ``run(arguments)``."""
COMMANDS = _OWN_MODULES | {name: workflow.summary for name, workflow in WORKFLOWS.items()}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and give its exit code."""
    if argv is None:
        return _as_program(sys.argv[1:])
    words = list(argv)
    name = words.pop(0) if words and words[0] in COMMANDS else ""
    try:
        parser = parser_of(name)
        arguments = parser.parse_intermixed_args(words)
        return int(arguments.run(arguments))
    except UsageError as error:
        parser.error(str(error))
    except MissingArgumentError as error:
        options = " and ".join(f"--{lacking.replace('_', '-')}" for lacking in error.arguments)
        complain(f"{error} Use {options}." if options else str(error))
    except UnknownLayoutError as error:
        complain(f"{error} Use --format or --columns.")
    except HicError as error:
        complain(str(error))
    except (Cancelled, KeyboardInterrupt):
        complain("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:  # A reader such as head has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return FAILED


def _as_program(words: list[str]) -> int:
    if words and words[0] in COMMANDS:
        # Importing the libraries and Numba's tables makes many objects that live to the end.
        # Searching them for garbage, then and on leaving, takes longer than a short job does.
        gc.set_threshold(500_000)
    try:
        return main(words)
    finally:
        gc.freeze()


def parser_of(name: str = "") -> Parser:
    """A subcommand's parser, or that of the command itself."""
    if name:
        module = import_module(
            f"napari_hic.cli.commands.{name if name in _OWN_MODULES else 'workflow'}"
        )
        parser = Parser(f"napari-hic {name}", description=COMMANDS[name], allow_abbrev=False)
        parser.set_defaults(run=module.run, command=name)
        module.add_arguments(parser)
        return parser
    listed = "\n".join(f"  {command:<20}{summary}" for command, summary in COMMANDS.items())
    parser = Parser(
        "napari-hic",
        usage="%(prog)s [--sample] [FILE ...]\n       %(prog)s SUBCOMMAND FILE ... [options]",
        description="Open Hi-C maps in the viewer, or analyze them without a display.",
        epilog=f"subcommands (each has its own --help):\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="maps, tracks or a project")
    parser.add_argument("--sample", action="store_true", help="open the simulated sample data")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.set_defaults(run=_view)
    return parser


def _view(arguments: argparse.Namespace) -> int:
    for word in arguments.files[:1]:
        meant = difflib.get_close_matches(word.lower(), COMMANDS, 1, 0.75)
        if meant and word.isalpha() and not Path(word).exists():
            raise UsageError(f"There is no subcommand or file {word}; did you mean {meant[0]}?")
    from napari_hic.gui.launch import launch

    launch(arguments.files, sample=arguments.sample)
    return OK
