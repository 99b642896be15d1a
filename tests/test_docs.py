"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path
    for folder in ("", "docs", "docs/analyses")
    for path in sorted((ROOT / folder).glob("*.md"))
}


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", PAGES[page].read_text("utf-8"), re.M | re.S)


# The code in CONTRIBUTING.md goes into the package, which test_contributing.py tries.
@pytest.mark.parametrize("page", [p for p in PAGES if examples(p) and p != "CONTRIBUTING.md"])
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(examples(page)), page, "exec"), names := {})
    assert "hic" in names


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
