"""Settings of the site. `sphinx-build -W docs build/site` makes it, without a network."""

import sys
from pathlib import Path

import napari_hic

sys.path.insert(0, str(Path(__file__).parent / "extensions"))

project = "napari-hic"
author = "The napari-hic developers"
copyright = author
release = napari_hic.__version__

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "command_options",
    "included_files",
    "plain_signatures",
]
myst_enable_extensions = ["deflist"]
myst_heading_anchors = 4

# A name in single backticks in a docstring is a link, and one that leads nowhere is a warning.
default_role = "py:obj"
nitpicky = True
# Links to other projects' manuals would need a network.
nitpick_ignore = [
    ("py:class", name)
    for name in ("Figure", "Hotspots", "Path", "context manager", "dict", "list", "str", "tuple")
]

add_module_names = False
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_inherit_docstrings = False
autodoc_typehints = "none"
napoleon_attr_annotations = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_google_docstring = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_copy_source = False
