"""Names for maps and results."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from napari_hic.model.paths import split_path

_MOST_LETTERS = 60
_SPELLINGS = {
    "topdom": "TopDom",
    "hicseg": "HiCseg",
    "catch": "CaTCH",
    "schicluster": "scHiCluster",
}


def title_of(name: str) -> str:
    """A function's or a setting's name, as people write it."""
    return _SPELLINGS.get(name, name.replace("_", " ").capitalize())


def file_title(path: str) -> str:
    return Path(Path(split_path(path)[0]).name.removesuffix(".gz")).stem


def map_title(paths: Sequence[str]) -> str:
    """One file's title, or for the files of single cells, their folder's."""
    first = paths[0]
    return file_title(first) if len(paths) == 1 else f"{Path(first).absolute().parent.name} cells"


def file_stem(*words: str) -> str:
    """A name that any file system takes, from words that may hold anything."""
    plain = (re.sub(r"[^\w-]+", "_", word, flags=re.ASCII).strip("_-") for word in words)
    return "_".join(word[:_MOST_LETTERS] for word in plain if word) or "result"


def unused_name(name: str, taken: Collection[str], separator: str = " ") -> str:
    """``name``, with a number if it is taken."""
    numbered = (f"{name}{separator}{number}" for number in range(2, len(taken) + 2))
    return next(free for free in (name, *numbered) if free not in taken)
