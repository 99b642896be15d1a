"""Each tier imports only from those below it, and only the window needs Qt."""

import ast
import subprocess
import sys
from pathlib import Path

import napari_hic

PACKAGE = Path(napari_hic.__file__).parent
TIERS = [
    ["model"],
    ["matrix"],
    ["tads", "communities"],
    ["studies"],
    ["plots", "io"],
    ["gui", "cli"],
]
HEIGHT = {name: height for height, names in enumerate(TIERS) for name in names}
WINDOW_LIBRARIES = {"napari", "magicgui", "qtpy", "superqt", "PyQt6", "PySide6", "vispy"}


def imports():
    for path in PACKAGE.glob("*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                is_from = isinstance(node, ast.ImportFrom)
                for module in [node.module] if is_from else [name.name for name in node.names]:
                    yield path.relative_to(PACKAGE), module


def is_allowed(tier, module):
    library, _, inside = module.partition(".")
    if library != "napari_hic":
        return tier == "gui" or library not in WINDOW_LIBRARIES
    other = inside.partition(".")[0]
    opens_the_viewer = (tier, module) == ("cli", "napari_hic.gui.launch")
    return other == tier or HEIGHT.get(other, -1) < HEIGHT[tier] or opens_the_viewer


def test_imports_go_one_way():
    found = list(imports())
    assert len(found) > 100
    assert [(path, module) for path, module in found if not is_allowed(path.parts[0], module)] == []


def test_every_public_name_loads_without_the_window():
    script = (
        "import sys, napari_hic as hic; [getattr(hic, name) for name in hic.__all__];"
        f"print(sorted({WINDOW_LIBRARIES} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
