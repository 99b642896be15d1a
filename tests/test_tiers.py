"""Each tier imports only from those below it, and only the window needs Qt."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import napari_hic

PACKAGE = Path(napari_hic.__file__).parent
TIERS = [
    ["model"],
    ["matrix"],
    ["tads", "loops", "communities"],
    ["studies"],
    ["plots"],
    ["io"],
    ["gui", "cli"],
]
HEIGHT = {name: height for height, names in enumerate(TIERS) for name in names}
WINDOW_LIBRARIES = {"napari", "magicgui", "qtpy", "superqt", "PyQt6", "PySide6", "vispy"}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
    for path in PACKAGE.glob("*/**/*.py")
}


def imports_in(source):
    """Each imported name in full. A relative import keeps its dots."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (name.name for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = "." * node.level + (node.module or "")
            for name in node.names:
                yield whole if (whole := f"{origin}.{name.name}") in MODULES else origin


IMPORTS = {module: set(imports_in(path.read_text("utf-8"))) for module, path in MODULES.items()}


def is_allowed(tier, module):
    library, _, inside = module.partition(".")
    if not library or tier not in HEIGHT:
        return False
    if library != "napari_hic":
        return tier == "gui" or library not in WINDOW_LIBRARIES
    if not inside:  # The public names, which reach into every tier below the front ends.
        return HEIGHT[tier] >= HEIGHT["io"]
    other = inside.partition(".")[0]
    opens_the_viewer = (tier, module) == ("cli", "napari_hic.gui.launch")
    return other == tier or HEIGHT.get(other, len(TIERS)) < HEIGHT[tier] or opens_the_viewer


def test_imports_go_one_way():
    found = [(module, other) for module, others in IMPORTS.items() for other in others]
    assert len(found) > 100
    assert [pair for pair in found if not is_allowed(pair[0].split(".")[1], pair[1])] == []


@pytest.mark.parametrize(
    ("tier", "line"),
    [
        ("model", "from ..gui import panel"),
        ("model", "from . import bins"),
        ("matrix", "from napari_hic.unlisted.thing import name"),
        ("unlisted", "import numpy"),
        ("tads", "from napari_hic.communities.louvain import louvain"),
        ("matrix", "import napari_hic as hic"),
        ("cli", "import qtpy"),
    ],
)
def test_the_check_refuses(tier, line):
    assert not any(is_allowed(tier, module) for module in imports_in(line))


def test_no_files_import_each_other():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) > len(MODULES)


def test_no_folder_is_crowded():
    files = [path for path in MODULES.values() if path.name != "__init__.py"]
    files += Path(__file__).parent.rglob("*.py")
    sizes = Counter(path.parent for path in files)
    assert {folder: size for folder, size in sizes.items() if size > 18} == {}


def test_every_public_name_loads_without_the_window():
    script = (
        "import sys, napari_hic as hic; [getattr(hic, name) for name in hic.__all__];"
        f"print(sorted({WINDOW_LIBRARIES} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
