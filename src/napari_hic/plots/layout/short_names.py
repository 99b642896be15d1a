"""Labels that are shorter than the names of files, and still tell them apart."""

import re
from collections import Counter
from collections.abc import Iterable

# Accession numbers, assemblies, formats, bin sizes and chromosomes, which are said elsewhere.
_NOISE = re.compile(
    r"GS[EM]\d+|ENC(FF|SR)\w{6}|4DN(FI|ES)\w{7}|hg\d\d|mm\d\d?|dm\d|GRC[hm]\d\d"
    r"|bed(pe|graph)?|(narrow|broad)peak|bigwig|bw|txt|sorted|\d+[km]b|chr(\d+|[XY])",
    re.IGNORECASE,
)
_BETWEEN_WORDS = re.compile(r"[_ ]+|\.(?!\d)|(?<!\d)\.")
_IN_BRACKETS = re.compile(r"(?<=\()[^()]+(?=\)$)")


def short_name(name: str) -> str:
    """``GSM733752_hg19_ctcf_GM12878`` gives ``ctcf GM12878``, also in a result's brackets."""
    if _IN_BRACKETS.search(name):
        return _IN_BRACKETS.sub(lambda inner: short_name(inner[0]), name)
    if " " in name and "_" not in name:
        return name
    words = [word for word in _BETWEEN_WORDS.split(name) if word and not _NOISE.fullmatch(word)]
    return " ".join(words) or name


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Those whose short names would be alike stay as they are."""
    short = {name: short_name(name) for name in names}
    uses = Counter(short.values())
    return {name: own if uses[own] == 1 else name for name, own in short.items()}
