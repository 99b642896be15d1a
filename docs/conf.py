"""Settings of the site. `sphinx-build -W docs build/site` makes it, without a network."""

from pathlib import PurePath

from sphinx.addnodes import pending_xref

import napari_hic

project = "napari-hic"
author = "The napari-hic developers"
copyright = author
release = napari_hic.__version__

extensions = ["myst_parser"]
nitpicky = True
myst_heading_anchors = 4

html_theme = "furo"
html_title = f"{project} {release}"

INCLUDED_BY = {"README": "index", "CHANGELOG": "changelog", "CONTRIBUTING": "contributing"}
"""The page that shows each file of the top folder."""


def link_to_included_files(app, doctree):
    """Pages link to those files themselves, so that the links also work on a git host."""
    for link in doctree.findall(pending_xref):
        path, _, anchor = link["reftarget"].partition("#")
        if link["reftype"] == "myst" and (page := INCLUDED_BY.get(PurePath(path).stem)):
            link.attributes.update(
                refdomain="doc",
                reftarget=page,
                reftargetid=link.get("reftargetid") or anchor or None,
            )


def setup(app):
    app.connect("doctree-read", link_to_included_files)
