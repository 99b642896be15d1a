"""Paths that may name a map inside a file, as ``maps.mcool::/resolutions/10000`` does."""

import os
import re
from os import PathLike, fspath


def split_path(path: str | PathLike[str]) -> tuple[str, str]:
    """The file, and what follows its ``::``. A folder or a file may have ``::`` in its own name."""
    text = fspath(path)
    cuts = [found.start() for found in re.finditer("::", text)]
    # Path.is_file raises for a colleague's folder that we may not enter.
    files = (cut for cut in (*cuts, len(text)) if os.path.isfile(text[:cut]))  # noqa: PTH113
    cut = next(files, cuts[-1]) if cuts else len(text)
    return text[:cut], text[cut + 2 :]
