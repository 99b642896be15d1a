"""Fields of a text table as numbers, with an error that names the line of one that is not."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from napari_hic.model.arrays import BoolArray, FloatArray, IntArray
from napari_hic.model.errors import HicError
from napari_hic.model.region import LONGEST_BP

if TYPE_CHECKING:
    import pandas as pd

MISSING = (
    "",
    "NA",
    "na",
    "NaN",
    "nan",
    "-nan",
    "NAN",
    "N/A",
    "n/a",
    "#N/A",
    "NULL",
    "null",
    "None",
)

_FEWEST_WHOLE_TO_DOUBT = 8
_GROUPED = r"[+-]?[1-9]\d{{0,2}}(?:{mark}\d{{3}})+"
_GROUP_MARKS = "[ '’_\u00a0\u202f]"
_GROUPED_WHOLE = re.compile(_GROUPED.format(mark=f"(?:[,.]|{_GROUP_MARKS})"))
_NUMBER = re.compile(
    rf"[+−-]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?|inf(?:inity)?)"
    rf"|{_GROUPED_WHOLE.pattern}(?:[.,]\d+)?",
    re.IGNORECASE | re.ASCII,
)
_OTHER_MARK = {".": ",", ",": "."}
_GROUPED_BY = {
    mark: re.compile(_GROUPED.format(mark=f"[{mark}]") + rf"(?:[{other}]\d*)?")
    for mark, other in _OTHER_MARK.items()
}


class LineError(HicError):
    """A line of the file ``path`` does not hold what its layout asks for."""

    def __init__(self, message: str, path: Path | None = None) -> None:
        super().__init__(message)
        self.path = path


@dataclass
class Notation:
    """How one file writes numbers.

    Attributes
    ----------
    decimal
        The decimal mark, once a field has shown it. The other mark then groups thousands.
    all_floats
        Whether even whole numbers have decimals, so that chromosome 1 is written 1.0 or 1e+00.
    """

    path: Path
    decimal: str | None = None
    all_floats: bool = False

    def learn(self, texts: Iterable[str]) -> None:
        shown = (_decimal_mark(text) for text in texts if "," in text or "." in text)
        self.decimal = self.decimal or next(filter(None, shown), None)


def _decimal_mark(text: str) -> str | None:
    mark = max(".,", key=text.rfind)
    if not is_number(text):
        return None
    if text.count(mark) > 1:
        return _OTHER_MARK[mark]
    return None if may_be_grouped(text, mark) else mark


def may_be_grouped(text: str, mark: str) -> bool:
    return _GROUPED_BY[mark].fullmatch(text) is not None


@lru_cache(maxsize=4096)
def is_number(field: str) -> bool:
    """Whether a field is a number in some spelling, or a word such as NA that stands for one."""
    return bool(field) and (field in MISSING or _NUMBER.fullmatch(field) is not None)


@lru_cache(maxsize=4096)
def rough_number(field: str) -> float:
    """A field's likeliest value, or NaN: good enough to tell a file's format by."""
    if _GROUPED_WHOLE.fullmatch(field) and field.count(".") != 1:
        field = re.sub(r"[^\d-]", "", field)
    try:
        return float(field.replace(",", "."))
    except ValueError:
        return np.nan


def points_mark_thousands(rows: Mapping[int, Sequence[str]], path: Path) -> bool:
    """Whether 3.022 means 3022 in these rows, by line number. It is refused where it well may."""
    pointed = []
    for line, fields in rows.items():
        for at, field in enumerate(fields):
            if "." in field and is_number(field):
                if not may_be_grouped(field, "."):
                    return False
                pointed.append((line, at, field))
    if any(field.count(".") > 1 or "," in field for _, _, field in pointed):
        return True
    for line, at, field in pointed[:1]:
        column = (fields[at] for fields in rows.values() if at < len(fields))
        whole = [other for other in column if other.isdecimal() and other != "0"]
        if len(whole) >= _FEWEST_WHOLE_TO_DOUBT and max(map(len, whole)) <= 3:
            raise _ambiguous(f"Line {line:,} of {path.name}", field, "point")
    return False


def check_points_in_positions(lines: Iterable[tuple[int, str]], path: Path) -> None:
    """Refuse positions such as 100.000, unless another shows that the point marks decimals."""
    pointed = [(line, text) for line, text in lines if "." in text and is_number(text)]
    if pointed and all(may_be_grouped(text, ".") for _, text in pointed):
        raise _ambiguous(f"Line {pointed[0][0]:,} of {path.name}", pointed[0][1], "point")


def without_points(text: str) -> str:
    return re.sub(r"\.(?<=\d\.)(?=\d{3}(?!\d))", "", text)


def numbers(fields: "pd.Series | pd.DataFrame", notation: Notation) -> FloatArray:
    """The values of columns that are indexed by line number. Missing ones are NaN."""
    values: np.ndarray[Any, Any] = fields.to_numpy()
    if values.dtype.kind in "fiu":
        return values.astype(np.float64, copy=False)
    texts, path = _stripped(values), notation.path
    notation.learn(texts)
    thousands = _OTHER_MARK[notation.decimal or "."]
    grouped = texts.str.fullmatch(_GROUPED_BY[thousands])
    if not notation.decimal and grouped.any():
        raise _ambiguous(_where(fields, grouped.argmax(), path), texts[grouped].iloc[0], "comma")
    if thousands == ".":  # What pandas has parsed is written with a point again.
        grouped &= np.array([isinstance(value, str) for value in values.flat])
    texts = texts.mask(grouped, texts[grouped].str.replace(thousands, ""))
    return _parsed(texts.str.replace(",", ".") if thousands == "." else texts, fields, path)


def positions(fields: "pd.Series", path: Path) -> IntArray:
    """Like `numbers`, for a column of base pairs or bin numbers, none of which may be missing."""
    values: np.ndarray[Any, Any] = fields.to_numpy()
    if values.dtype.kind not in "fiu":
        texts = _stripped(values)
        grouped = texts.str.fullmatch(_GROUPED_WHOLE)
        values = _parsed(
            texts.mask(grouped, texts.str.replace(r"[,.]", "", regex=True)), fields, path
        )
    fits = (values >= 0) & (values <= LONGEST_BP)
    if values.dtype.kind == "f":
        fits &= np.rint(values) == values
    refuse(~fits, fields, path, "a position or a bin number")
    return values.astype(np.int64, copy=False)


def names(
    fields: "pd.Series", notation: Notation, wanted: str = "a chromosome"
) -> tuple[list[str], IntArray]:
    """The names in a column of categories, by first appearance, and each row's number."""
    codes, texts = fields.cat.codes.to_numpy(), fields.cat.categories.tolist()
    refuse(codes < 0, fields, notation.path, wanted)
    found: dict[str, int] = {}
    renumbered = np.zeros(len(texts), np.int64)
    for code in fields.cat.codes.unique().tolist():
        name = texts[code].strip()
        if notation.all_floats and rough_number(name).is_integer():
            name = f"{rough_number(name):.0f}"
        renumbered[code] = found.setdefault(name, len(found))
    return list(found), renumbered[codes]


def refuse(wrong: BoolArray, fields: "pd.Series | pd.DataFrame", path: Path, wanted: str) -> None:
    """Raise `LineError` for the first field that is flagged."""
    if wrong.any():
        at = int(wrong.argmax())
        held = fields.to_numpy().flat[at]
        shown = "nothing" if held != held else f"'{str(held).removesuffix('.0')[:40]}'"
        raise LineError(f"{_where(fields, at, path)} holds {shown} where {wanted} belongs.", path)


def _ambiguous(where: str, field: str, mark: str) -> HicError:
    return HicError(
        f"{where} holds {field}, whose {mark} may mark decimals or thousands; "
        "save the file without thousands marks, or with more decimals."
    )


def _where(fields: "pd.Series | pd.DataFrame", at: int, path: Path) -> str:
    return f"Line {fields.index[at // (fields.size // len(fields))]:,} of {path.name}"


def _stripped(values: np.ndarray[Any, Any]) -> "pd.Series":
    import pandas as pd

    return pd.Series([str(value).strip() for value in values.flat], dtype=object)


def _parsed(texts: "pd.Series", fields: "pd.Series | pd.DataFrame", path: Path) -> FloatArray:
    import pandas as pd

    texts = texts.str.replace("−", "-")
    texts = texts.str.replace(rf"(?<=\d){_GROUP_MARKS}(?=\d{{3}}(?!\d))", "", regex=True)
    values: FloatArray = pd.to_numeric(texts, errors="coerce").to_numpy(np.float64, copy=True)
    refuse(np.isnan(values) & ~texts.isin([*MISSING, "."]).to_numpy(), fields, path, "a number")
    return values.reshape(fields.shape)
