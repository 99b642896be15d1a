"""A sample sheet: a table that names each sample's condition and file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from napari_hic.io.files import checked_path, reading
from napari_hic.io.read import read
from napari_hic.io.text.table import open_text
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.names import distinct_titles

_SUFFIXES = (".csv", ".tsv", ".txt", ".tab")
_COLUMNS = {
    "sample": ("sample", "samplename", "sampleid", "name", "id", "library"),
    "condition": ("condition", "group", "treatment", "genotype", "celltype"),
    "path": ("path", "file", "filename", "filepath", "map", "matrix", "cool", "mcool", "hic"),
}
_MOST_BYTES, _MOST_LINES_ABOVE_HEADER = 1_000_000, 20
_HOW = "A sample sheet needs a header with the columns condition and path; sample is optional."


class SheetRow(NamedTuple):
    sample: str
    condition: str
    path: str


def read_conditions(
    sheet: str | PathLike[str], *, region: str | None = None, bin_size: int | None = None
) -> dict[str, dict[str, ContactMap]]:
    """Read one chromosome of every sample in a sample sheet, ready for `compare_conditions`.

    Parameters
    ----------
    sheet
        A CSV or TSV file with the columns sample, condition and path. Paths count from its folder.
    region, bin_size
        As in `read`.

    Returns
    -------
    dict of dict of ContactMap
        By condition and then by sample, the maps of counts, in the order of the sheet.

    Examples
    --------
    >>> list(hic.read_conditions(hic.sample_path("conditions/samples.csv"), region="chrA"))
    ['control', 'knockout']
    """
    found: dict[str, dict[str, ContactMap]] = {}
    for row in read_sample_sheet(sheet):
        with naming(row):
            contacts = read(row.path, region=region, bin_size=bin_size)
        found.setdefault(row.condition, {})[row.sample] = contacts
    return found


@contextmanager
def naming(row: SheetRow) -> Iterator[None]:
    """Make what goes wrong with a row's file name its sample."""
    try:
        yield
    except HicError as error:
        if row.sample:
            error.args = (f"“{row.sample}”: {error}",)
        raise


def is_sample_sheet(path: str) -> bool:
    """Whether a small text file has a header that names a condition and a path."""
    file = Path(path)
    if file.suffix.lower() not in _SUFFIXES or not file.is_file():
        return False
    try:
        return _header_of(_lines(file)) is not None
    except HicError:
        return False


def read_sample_sheet(path: str | PathLike[str]) -> list[SheetRow]:
    """Its rows in order. Paths count from the sheet's own folder."""
    file = checked_path(path)
    lines = _lines(file)
    if (header := _header_of(lines)) is None:
        raise HicError(f"{file.name} is no sample sheet. {_HOW}")
    above, separator, columns = header
    rows: list[SheetRow] = []
    with reading(file, csv.Error):
        reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
        for fields in reader:
            if any(map(str.strip, fields)) and not fields[0].lstrip().startswith("#"):
                cells = {
                    name: " ".join(fields[at : at + 1]).strip() for name, at in columns.items()
                }
                rows.append(_row(cells, file, f"Line {above + reader.line_num} of {file.name}"))
    if not rows:
        raise HicError(f"{file.name} lists no samples.")
    return _completed(rows, file)


def _lines(file: Path) -> list[str]:
    with open_text(file) as (text, _):
        whole = text.read(_MOST_BYTES + 1)
    if len(whole) > _MOST_BYTES:
        raise HicError(f"{file.name} is too large for a sample sheet. {_HOW}")
    return whole.splitlines(keepends=True)


def _header_of(lines: list[str]) -> tuple[int, str, dict[str, int]] | None:
    """The number of lines up to and with the header, the separator, and the columns' places."""
    for number, line in enumerate(islice(lines, _MOST_LINES_ABOVE_HEADER), 1):
        for separator in "\t;,| ":
            fields = re.split(" +" if separator == " " else re.escape(separator), line.strip(" #"))
            names = [re.sub(r"[\W_]", "", field.lower()) for field in fields]
            places = {
                column: next((names.index(word) for word in words if word in names), None)
                for column, words in _COLUMNS.items()
            }
            columns = {column: at for column, at in places.items() if at is not None}
            # A title such as "The condition and path of each map" has those words too.
            is_prose = separator == " " and len(names) > len(columns) + 1
            if columns.keys() >= {"condition", "path"} and not is_prose:
                return number, separator, columns
    return None


def _row(cells: dict[str, str], sheet: Path, where: str) -> SheetRow:
    sample, condition, path = (cells.get(name, "") for name in _COLUMNS)
    for name, value in (("condition", condition), ("path", path)):
        if not value:
            raise HicError(f"{where} has no {name}{f' for “{sample}”' * bool(sample)}.")
    # A sheet that was made on Windows may be run on a cluster.
    given = Path(path.replace("\\", "/")).expanduser()
    return SheetRow(
        " ".join(sample.split()), " ".join(condition.split()), str(sheet.parent / given)
    )


def _completed(rows: list[SheetRow], sheet: Path) -> list[SheetRow]:
    """With a name for each sample, and one spelling for each condition."""
    titles, spelled = distinct_titles([row.path for row in rows]), dict[str, str]()
    rows = [
        SheetRow(
            row.sample or title,
            spelled.setdefault(row.condition.casefold(), row.condition),
            row.path,
        )
        for row, title in zip(rows, titles, strict=True)
    ]
    if (path := _repeated(row.path for row in rows)) is not None:
        raise HicError(f"{sheet.name} lists {Path(path).name} twice.")
    # "rep1" and "rep2" may stand in every condition.
    if _repeated(row.sample for row in rows) is not None:
        rows = [row._replace(sample=f"{row.condition} {row.sample}") for row in rows]
    if (sample := _repeated(row.sample for row in rows)) is not None:
        raise HicError(f"{sheet.name} has two samples named “{sample}”.")
    return rows


def _repeated(texts: Iterable[str]) -> str | None:
    return next((text for text, count in Counter(texts).items() if count > 1), None)
