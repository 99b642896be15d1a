"""Links to the files of the top folder, which work both on a git host and on the site."""

from pathlib import PurePath

from sphinx.addnodes import pending_xref

INCLUDED_BY = {"README": "index", "CHANGELOG": "changelog", "CONTRIBUTING": "contributing"}
"""The page that shows each of those files."""


def redirect(app, doctree):
    for link in doctree.findall(pending_xref):
        path, _, anchor = link["reftarget"].partition("#")
        if link["reftype"] == "myst" and (page := INCLUDED_BY.get(PurePath(path).stem)):
            anchor = link.get("reftargetid") or anchor or None
            link.attributes.update(refdomain="doc", reftarget=page, reftargetid=anchor)


def setup(app):
    app.connect("doctree-read", redirect)
