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
_NUMBERED = re.compile(r"(.*?)(?<!\d)\d{1,3}|[a-dA-D]")
# A number after these counts days or doses, not replicates.
_NO_REPLICATE = {"day", "d", "t", "h", "hour", "min", "week", "p", "e", "stage", "dose", "chr"}
_CONTROL = re.compile(
    r"(?<![a-z])(?:wt|wild.?type|control|ctrl|ctl|untreated|dmso|mock|vehicle|parental)(?![a-z])",
    re.IGNORECASE,
)


def guessed_conditions(names: Sequence[str]) -> list[str]:
    """A condition for each name: "wt" for "wt_rep1" and "wt_rep2". A map may stand alone."""
    words = [_WORD.findall(_REPLICATE.sub(" ", name)) or [name] for name in names]
    telling = _without_shared(words)
    if len(set(map(_key, telling))) == len(names):
        # "wt1, wt2, ko1, ko2" are replicates, but "H1, H9, K562" are not.
        unnumbered = _without_shared([_without_number(own) for own in telling])
        sizes = Counter(map(_key, unnumbered))
        if len(sizes) > 1 and min(sizes.values()) > 1:
            telling = unnumbered
    spelled: dict[str, str] = {}
    return [spelled.setdefault(_key(own), " ".join(own)) for own in telling]


def names_replicates(names: Iterable[str]) -> bool:
    """Whether each name says that it is a replicate, as no single cell's would."""
    return all(map(_REPLICATE.search, names))


def guessed_reference(conditions: Iterable[str]) -> str:
    """The one that sounds like a control, or else the first."""
    return min(conditions, key=lambda name: not _CONTROL.search(name), default="")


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
