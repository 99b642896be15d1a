"""Names for maps and results."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from zlib import crc32

from napari_hic.model.paths import split_path

_MOST_LETTERS, _MOST_BYTES = 60, 220
_SPELLINGS = {
    "topdom": "TopDom",
    "hicseg": "HiCseg",
    "catch": "CaTCH",
    "schicluster": "scHiCluster",
    "call_loops": "Loops",
    "virtual_4c": "Virtual 4C",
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


def distinct_titles(paths: Sequence[str]) -> list[str]:
    """Each file's title, or where two share one, as much of their paths as tells them apart."""
    titles = [file_title(path) for path in paths]
    for depth in range(1, max((len(Path(path).parts) for path in paths), default=0) + 1):
        uses = Counter(title.lower() for title in titles)
        titles = [
            title if uses[title.lower()] == 1 else "/".join(Path(path).parts[-depth:])
            for title, path in zip(titles, paths, strict=True)
        ]
    return titles


def file_stem(*words: str) -> str:
    """A name that any file system takes, from words that may hold anything."""
    plain = (re.sub(r"[^\w+-]+", "_", word).strip("_").lstrip("-") for word in words)
    joined = "_".join(word[:_MOST_LETTERS] for word in plain if word) or "result"
    return joined.encode()[:_MOST_BYTES].decode(errors="ignore")


def distinct_stems(named: Iterable[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """The `file_stem` of each, with a code made from its own words where stems would be alike."""
    stems = {words: file_stem(*words) for words in named}
    uses = Counter(stem.lower() for stem in stems.values())
    return {
        words: stem + f"_{crc32(ascii(words).encode()):08x}" * (uses[stem.lower()] > 1)
        for words, stem in stems.items()
    }


def unused_name(name: str, taken: Collection[str], separator: str = " ") -> str:
    """``name``, with a number if it is taken."""
    numbered = (f"{name}{separator}{number}" for number in range(2, len(taken) + 2))
    return next(free for free in (name, *numbered) if free not in taken)


def numbers_in_order(name: str) -> str:
    """A key that sorts "cell 2" before "cell 10"."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)
