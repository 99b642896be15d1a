"""Fields of a text table as numbers, with an error that names the line of one that is not."""

import re
from collections.abc import Mapping, Sequence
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
_COMMA_GROUPED = re.compile(_GROUPED.format(mark=",") + r"(?:\.\d*)?")
_POINT_GROUPED = re.compile(_GROUPED.format(mark=r"\.") + r"(?:,\d*)?")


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
                if not _POINT_GROUPED.fullmatch(field):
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


def without_points(text: str) -> str:
    return re.sub(r"\.(?<=\d\.)(?=\d{3}(?!\d))", "", text)


def numbers(cells: "pd.Series | pd.DataFrame", path: Path) -> FloatArray:
    """The values of columns that are indexed by line number. Missing ones are NaN."""
    values: np.ndarray[Any, Any] = cells.to_numpy()
    if values.dtype.kind in "fiu":
        return values.astype(np.float64, copy=False)
    fields = _stripped(values)
    commas = fields[fields.str.contains(",", regex=False)]
    grouped = commas.str.fullmatch(_COMMA_GROUPED)
    if not grouped.all():  # Some commas can only be decimal marks, so all are.
        points = fields.str.fullmatch(_POINT_GROUPED)
        plain = fields.mask(points, fields.str.replace(".", "")).str.replace(",", ".")
    elif len(commas) and not (commas.str.count("[,.]") > 1).any():
        raise _ambiguous(_where(cells, commas.index[0], path), commas.iloc[0], "comma")
    else:
        plain = fields.str.replace(",", "")
    return _parsed(plain, cells, path)


def positions(cells: "pd.Series", path: Path) -> IntArray:
    """Like `numbers`, for a column of base pairs or bin numbers, none of which may be missing."""
    values: np.ndarray[Any, Any] = cells.to_numpy()
    if values.dtype.kind not in "fiu":
        fields = _stripped(values)
        grouped = fields.str.fullmatch(_GROUPED_WHOLE)
        values = _parsed(
            fields.mask(grouped, fields.str.replace(r"[,.]", "", regex=True)), cells, path
        )
    fits = (values >= 0) & (values <= LONGEST_BP)
    if values.dtype.kind == "f":
        fits &= np.rint(values) == values
    refuse(~fits, cells, path, "a position or a bin number")
    return values.astype(np.int64, copy=False)


def names(cells: "pd.Series", path: Path) -> tuple[list[str], IntArray]:
    """The chromosomes in a column of categories, by first appearance, and each row's number."""
    refuse(cells.isna().to_numpy(), cells, path, "a chromosome")
    codes = cells.cat.codes.to_numpy()
    found: dict[str, int] = {}
    renumbered = np.zeros(len(cells.cat.categories), np.int64)
    for code in cells.cat.codes.unique():
        name = str(cells.cat.categories[code]).strip()
        if is_number(name) and not name.isdecimal():  # A table of floats writes 1 as 1.0 or 1e+00.
            name = f"{rough_number(name):g}"
        renumbered[code] = found.setdefault(name, len(found))
    return list(found), renumbered[codes]


def refuse(wrong: BoolArray, cells: "pd.Series | pd.DataFrame", path: Path, wanted: str) -> None:
    """Raise `HicError` for the first cell that is flagged."""
    if wrong.any():
        at = int(wrong.argmax())
        held = cells.to_numpy().flat[at]
        shown = "nothing" if held != held else f"'{str(held).removesuffix('.0')[:40]}'"
        raise HicError(f"{_where(cells, at, path)} holds {shown} where {wanted} belongs.")


def _ambiguous(where: str, field: str, mark: str) -> HicError:
    return HicError(
        f"{where} holds {field}, whose {mark} may mark decimals or thousands; "
        "save the file without thousands marks, or with more decimals."
    )


def _where(cells: "pd.Series | pd.DataFrame", at: int, path: Path) -> str:
    return f"Line {cells.index[at // (cells.size // len(cells))]:,} of {path.name}"


def _stripped(values: np.ndarray[Any, Any]) -> "pd.Series":
    import pandas as pd

    return pd.Series([str(value).strip() for value in values.flat], dtype=object)


def _parsed(fields: "pd.Series", cells: "pd.Series | pd.DataFrame", path: Path) -> FloatArray:
    import pandas as pd

    fields = fields.str.replace("−", "-")
    fields = fields.str.replace(rf"(?<=\d){_GROUP_MARKS}(?=\d{{3}}(?!\d))", "", regex=True)
    values: FloatArray = pd.to_numeric(fields, errors="coerce").to_numpy(np.float64, copy=True)
    refuse(np.isnan(values) & ~fields.isin([*MISSING, "."]).to_numpy(), cells, path, "a number")
    return values.reshape(cells.shape)
