"""Guessing from the names of maps which of them are replicates of one condition."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

_REPLICATE = re.compile(
    r"(?:(?<![a-z])(?:(?:bio|tech)?[ _.-]?rep(?:l|licate)?[ _.-]?(?:\d+|[a-z])"
    r"|[bt]?r\d{1,2}|replicate|primary)|rep\d+)(?![a-z\d])",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\s_./\\-]+")
_BIN_SIZE = re.compile(r"\d+[km]b", re.IGNORECASE)
_NUMBERED = re.compile(r"(|.*?\D\D)\d{1,3}|[a-dA-D]")
# A number after these counts days or doses, not replicates.
_NO_REPLICATE = {"day", "d", "t", "h", "hour", "min", "week", "p", "e", "stage", "dose", "chr"}
_CONTROL = re.compile(
    r"(?<![a-z])(?:wt|wild.?type|control|ctrl|ctl|untreated|dmso|mock|vehicle|parental)(?![a-z])",
    re.IGNORECASE,
)


def guessed_conditions(names: Sequence[str]) -> list[str]:
    """A condition for each name: "wt" for "wt_rep1" and "wt_rep2". A map may stand alone."""
    telling = _without_shared(list(map(_words_of, names)))
    if len(set(map(_key, telling))) == len(names):
        # "wt1, wt2, ko1, ko2" are replicates, but "HEK293, HCT116" are not.
        unnumbered = list(map(_without_number, telling))
        sizes = Counter(map(_key, unnumbered))
        changed = (own for own, whole in zip(unnumbered, telling, strict=True) if own != whole)
        if len(sizes) > 1 and all(sizes[_key(own)] > 1 for own in changed):
            telling = _without_shared(unnumbered)
    spelled: dict[str, str] = {}
    return [spelled.setdefault(_key(own), " ".join(own)) for own in telling]


def names_replicates(names: Iterable[str]) -> bool:
    """Whether each name says that it is a replicate, as no single cell's would."""
    return all(map(_REPLICATE.search, names))


def guessed_reference(conditions: Iterable[str]) -> str:
    """The one that sounds like a control, or else the first."""
    return min(conditions, key=lambda name: not _CONTROL.search(name), default="")


def _words_of(name: str) -> list[str]:
    words = _WORD.findall(_REPLICATE.sub(" ", name))
    return [word for word in words if not _BIN_SIZE.fullmatch(word)] or [name]


def _key(words: list[str]) -> str:
    return " ".join(words).casefold()


def _without_shared(words: list[list[str]]) -> list[list[str]]:
    """Words that all names have tell nothing, unless a name has no others."""
    shared = set.intersection(*({word.casefold() for word in own} for own in words or [[]]))
    return [[word for word in own if word.casefold() not in shared] or own for own in words]


def _without_number(words: list[str]) -> list[str]:
    *before, last = words
    if (numbered := _NUMBERED.fullmatch(last)) is None:
        return words
    kept = [*before, *filter(None, [numbered[1]])]
    return kept if kept and kept[-1].casefold() not in _NO_REPLICATE else words
