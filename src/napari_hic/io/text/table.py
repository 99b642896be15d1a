"""Tables in text as people save them, read block by block."""

import csv
import io
import os
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from isal import igzip, isal_zlib

from napari_hic.io.files import first_bytes, reading
from napari_hic.io.text.numbers import MISSING, LineError, Notation, may_be_grouped, without_points
from napari_hic.model.errors import HicError
from napari_hic.model.runtime.progress import report

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_LETTERS = 1 << 22
_PARSERS = 2
WIDEST_LIST = 64
_WIDE = WIDEST_LIST
_LONGEST_LINE = 1 << 24
SPACES = " "
# A spreadsheet's errors, such as #DIV/0!, are not comments, and its line of totals is not data.
_REMARK = (
    r'"?#(?!N/A|[A-Z/0]+[!?])|%|//|```|track[ \t](?!\d)|browser (?!\d)|"?(?:Total|TOTAL|total)s?\b'
)
IS_REMARK = re.compile(_REMARK)
SEQUENCES = "##FASTA"
"""The line that ends the table of a GFF3 file."""
_GZIP = b"\x1f\x8b"
_LINES_COMPARED = 100
_FEWEST_TO_COMPARE = 10
_REMARK_INITIALS = "#%/`tbT"


@dataclass(frozen=True)
class Table:
    """What the first lines of a text file show.

    Attributes
    ----------
    above, rows
        The fields of the titles and headers, and of the first rows of data, by line number.
    header
        A name per column, in lower case and without punctuation. Empty if there are none.
    is_complete
        Whether ``rows`` reach the end of the file.
    skipped_columns
        Leading columns that ``rows`` and ``header`` leave out.
    """

    path: Path
    separator: str
    comments: tuple[str, ...]
    above: dict[int, list[str]]
    rows: dict[int, list[str]]
    header: tuple[str, ...]
    is_complete: bool
    width: int
    notation: Notation
    points_mark_thousands: bool = False
    is_dipc: bool = False
    skipped_columns: int = 0
    _decimal: str = "."

    def column(self, at: int) -> list[str]:
        """The first rows' fields in one column."""
        return [fields[at] if at < len(fields) else "" for fields in self.rows.values()]

    def named(self, *names: str) -> int | None:
        """The column with the earliest of these names."""
        return next((self.header.index(name) for name in names if name in self.header), None)

    def without_margins(self, spare: int = 0) -> "Table":
        """Without empty outer columns, and the row numbers that R and pandas put first.

        ``spare`` empty columns stay on the right, if there are any.
        """
        filled = [at for at in range(min(self.width, WIDEST_LIST)) if any(self.column(at))] or [0]
        filled += [at for at, name in enumerate(self.header) if name and at > filled[-1]]
        first, stop = (
            filled[0],
            min(filled[-1] + 1 + spare, self.width) if self.width <= WIDEST_LIST else self.width,
        )
        first += self.header[first : first + 1] in (("",), ("unnamed0",)) and stop > first + 1
        return replace(
            self,
            rows={line: fields[first:stop] for line, fields in self.rows.items()},
            header=self.header[first:stop],
            width=stop - first,
            skipped_columns=first,
        )

    def blocks(
        self,
        columns: Sequence[int] | None = None,
        *,
        text: Collection[int] = (),
        least: int = 0,
        is_even: bool = False,
    ) -> Iterator["pd.DataFrame"]:
        """The rows of data, indexed by line number, with the ``text`` columns as categories.

        A row must have ``least`` fields. Without ``columns``, or if the table ``is_even``, it must
        have just `width`.
        """
        numeric = [at for at in columns or range(min(self.width, _WIDE)) if at not in text]
        first_fields = [field for at in numeric for field in self.column(at)]
        self.notation.learn(first_fields)
        # pandas would also take the comma of the position 100,000 for a decimal mark.
        has_commas = self.notation.decimal == "," != self.separator
        has_commas = has_commas and not any(may_be_grouped(field, ",") for field in first_fields)
        parser = replace(self, _decimal="," if has_commas else ".")
        is_empty = True
        least = self.width if columns is None else least
        waiting: deque[Future[pd.DataFrame]] = deque()
        # pandas releases the GIL, so blocks are parsed while the next one is unpacked.
        with ThreadPoolExecutor(_PARSERS) as pool:
            for part in chain(self._texts(), [None]):
                if part is not None:
                    if is_even and columns:
                        self._check_even(*part)
                    waiting.append(pool.submit(parser._frame, *part, columns, text, least))
                while len(waiting) > (0 if part is None else _PARSERS):
                    if len(frame := waiting.popleft().result()):
                        is_empty = False
                        yield frame
        if is_empty:
            raise HicError(f"{self.path.name} holds no rows of numbers.")

    def _texts(self) -> Iterator[tuple[str, range]]:
        """Blocks of whole lines, with their numbers."""
        line = min(self.rows)
        with open_text(self.path) as (file, raw):
            size = os.fstat(raw.fileno()).st_size + 1
            for _ in range(line - 1):
                file.readline()
            while block := file.read(_BLOCK_LETTERS) + read_line(file, self.path):
                block, sequences, _ = (
                    block.partition(SEQUENCES) if "#" in block else (block, "", "")
                )
                if not block.endswith("\n"):
                    self._check_last_line(block)
                    block += "\n"
                lines = range(line, line + block.count("\n"))
                report("Reading", min(100 * raw.tell() // size, 100), 100)
                yield block.replace(",", SPACES) if self.is_dipc else block, lines
                if sequences:
                    return
                line = lines.stop

    def _split(self, line: str) -> list[str]:
        """Roughly, with no regard to quotation marks, and without empty fields at the end."""
        line = line.replace(",", SPACES) if self.is_dipc else line
        return line.rstrip(self.separator + SPACES).split(self.separator.strip(SPACES) or None)

    def _check_even(self, block: str, lines: range) -> None:
        width = self.skipped_columns + self.width
        if block.count(self.separator) != (width - 1) * len(lines) and '"' not in block:
            for number, line in zip(lines, self._without_remarks(block).split("\n"), strict=False):
                if len(self._split(line)) > width:
                    raise self._uneven(number, "more")

    def lacks_last_line_end(self) -> bool:
        """Whether the file may have been cut short. gzip would tell by itself."""
        with reading(self.path), self.path.open("rb") as file:
            is_gzipped = file.read(2) == _GZIP
            file.seek(-1, os.SEEK_END)
            return not is_gzipped and file.read(1) not in b"\r\n"

    def cut_short(self, sign: str) -> HicError:
        return HicError(
            f"{self.path.name} seems to be cut short: its last line {sign}. If it is whole, "
            "add a line break at its end."
        )

    def _check_last_line(self, block: str) -> None:
        """Many programs end a file without a line break, so the line must also look unfinished."""
        *earlier, last = block.rsplit("\n", _LINES_COMPARED)[-_LINES_COMPARED:]
        rows = [self._split(line) for line in earlier if not IS_REMARK.match(line)]
        rows, fields = [row for row in rows if any(row)], self._split(last)
        if not (rows and any(fields) and self.lacks_last_line_end()) or IS_REMARK.match(last):
            return
        others, field = [row[-1] for row in rows if len(row) == len(fields)], fields[-1]
        is_shortest = len(others) >= _FEWEST_TO_COMPARE and len(field) < min(map(len, others))
        own, *decimals = (len(text.partition(".")[2]) for text in (field, *others))
        is_rounder = len(others) > 2 and own < min(decimals) == max(decimals)
        if len(fields) < min(map(len, rows)):
            raise self.cut_short("has fewer fields than the others")
        if is_shortest or is_rounder:
            raise self.cut_short("has a shorter last field than the others")

    def _frame(
        self,
        block: str,
        lines: range,
        columns: Sequence[int] | None,
        text: Collection[int],
        least: int,
    ) -> "pd.DataFrame":
        block = self._without_remarks(block)
        block = without_points(block) if self.points_mark_thousands else block
        is_wide = self.width > _WIDE and columns is None and not self.skipped_columns
        if is_wide and (frame := self._wide_frame(block, lines, text)) is not None:
            return frame
        # Allowing for blank lines and spare fields doubles pandas' time, so it is a second try.
        for is_tidy in (True, False):
            frame = self._parse(block, lines, columns, text, is_tidy=is_tidy)
            if frame is not None and len(frame) == len(lines):
                break
        else:
            raise HicError(f"{self.path.name} has a quotation mark that its line does not close.")
        frame.columns, frame.index = frame.columns.astype(int), lines
        if columns is None:
            stop = self.skipped_columns + self.width
            if (spilled := frame.iloc[:, stop:].notna().to_numpy()).any():
                raise self._uneven(lines[int(spilled.any(axis=1).argmax())], "more")
            if frame.shape[1] > self.width:
                frame = frame.iloc[:, self.skipped_columns : stop]
        self._check_lengths(frame, block, lines.start, least)
        return _without_empty_rows(frame, text)

    def _wide_frame(self, block: str, lines: range, text: Collection[int]) -> "pd.DataFrame | None":
        """Even rows of labels and plain numbers, or else None.

        pandas spends a fixed time on each column of each block, so it gets all the numbers as one.
        """
        import pandas as pd

        rows, lead = block[:-1].split("\n"), max(text, default=-1) + 1
        if any(row.count(self.separator) != self.width - 1 for row in rows):
            return None
        parts = [row.split(self.separator, lead) for row in rows]
        fields = "\n".join(part[-1] for part in parts).replace(self.separator, "\n")
        column = pd.read_csv(
            io.BytesIO(f"0\n{fields}\n".encode()),
            sep=self.separator,
            decimal=self._decimal,
            quoting=csv.QUOTE_NONE,
            keep_default_na=False,
            na_values=MISSING,
            skip_blank_lines=self.separator == SPACES,
            low_memory=False,
        )["0"].to_numpy()
        if column.dtype.kind not in "fiu" or len(column) != len(rows) * (self.width - lead):
            return None
        frame = pd.DataFrame(
            column.reshape(len(rows), -1), lines, range(lead, self.width), copy=False
        )
        if not lead:
            return frame.dropna(how="all") if frame[0].hasnans else frame
        labels = "".join(self.separator.join([*part[:-1], "0\n"]) for part in parts)
        narrow = replace(self, width=lead + 1, rows={lines.start: [""] * (lead + 1)})
        beside = narrow._frame(labels, lines, None, text, lead + 1).iloc[:, :lead]
        return None if beside[0].hasnans else pd.concat([beside, frame], axis="columns")

    def _without_remarks(self, block: str) -> str:
        """Comments and repeated headers become blank lines, which keeps the line numbers."""
        if "\0" in block:
            raise HicError(f"{self.path.name} holds bytes that are not text; it may be damaged.")
        header = (
            self.separator.join(self.above[max(self.above)]) if self.header and self.above else ""
        )
        # Looking for one letter is many times faster than looking for a pattern.
        if not any(letter in block for letter in _REMARK_INITIALS + header[:1]):
            return block
        pattern = f"{_REMARK}|{re.escape(header)}$" if header else _REMARK
        return re.sub(f"\n(?:{pattern}).*", "\n", f"\n{block}", flags=re.MULTILINE)[1:]

    def _parse(
        self,
        block: str,
        lines: range,
        columns: Sequence[int] | None,
        text: Collection[int],
        *,
        is_tidy: bool,
    ) -> "pd.DataFrame | None":
        import pandas as pd

        # Spare columns take trailing separators, and show a row that is too long.
        width = self.width if is_tidy else max(self.width, *map(len, self.rows.values())) + 2
        every = range(-self.skipped_columns, width)
        # pandas takes the number of columns from the first two lines, so those are our own.
        header = self.separator.join(map(str, every))
        # A word in each column of text keeps names such as 07 from being taken for numbers.
        filler = self.separator.join("x" if at in text else "0" for at in every)
        try:
            return pd.read_csv(
                io.BytesIO(f"{header}\n{filler}\n{block}".encode()),
                sep=r"\s+" if self.separator == SPACES else self.separator,
                usecols=None if columns is None else [at - every.start for at in columns],
                dtype=dict.fromkeys(map(str, text), "category") or None,
                decimal=self._decimal,
                keep_default_na=False,
                # NA may be the name of a chromosome.
                na_values={str(at): [""] if at in text else MISSING for at in every}
                if text
                else MISSING,
                skip_blank_lines=is_tidy,
                skipinitialspace=self.separator != SPACES and SPACES in block,
                low_memory=False,
            ).iloc[1:]
        except pd.errors.ParserError as error:
            if not is_tidy and (
                long := re.search(r"Expected \d+ fields in line (\d+)", str(error))
            ):
                raise self._uneven(lines.start + int(long[1]) - 3, "more") from None
            return None

    def _check_lengths(self, frame: "pd.DataFrame", block: str, line: int, least: int) -> None:
        """pandas fills a short row with NaN, which would hide a file that was cut short."""
        if least - 1 not in frame or not (unknown := frame[least - 1].isna()).any():
            return
        lines = block.split("\n")
        for number in frame.index[unknown]:
            fields = lines[number - line].split(self.separator.strip(SPACES) or None)
            if len(fields) < least + self.skipped_columns and any(map(str.strip, fields)):
                raise self._uneven(number, "fewer")

    def _uneven(self, line: int, how: str) -> HicError:
        message = f"Line {line:,} of {self.path.name} has {how} fields than the others."
        return LineError(message, self.path)


def _without_empty_rows(frame: "pd.DataFrame", text: Collection[int]) -> "pd.DataFrame":
    first = next((at for at in frame if at not in text), frame.columns[0])
    if not frame[first].hasnans:
        return frame
    is_empty = frame.drop(columns=[at for at in text if at in frame]).isna().all(axis="columns")
    for at in (at for at in text if at in frame):
        is_empty &= frame[at].isna() | frame[at].isin(MISSING)
    return frame[~is_empty]


@contextmanager
def open_text(path: Path) -> Iterator[tuple[io.TextIOBase, io.BufferedReader]]:
    is_gzipped = first_bytes(path).startswith(_GZIP)
    with reading(path, isal_zlib.error), path.open("rb") as raw:
        # With zlib, unpacking would take longer than parsing.
        stream = igzip.IGzipFile(fileobj=raw) if is_gzipped else raw
        with io.TextIOWrapper(stream, "utf-8-sig") as file:
            yield file, raw


def read_line(file: io.TextIOBase, path: Path) -> str:
    line = file.readline(_LONGEST_LINE)
    if len(line) == _LONGEST_LINE:
        raise HicError(f"{path.name} has a line of more than {_LONGEST_LINE:,} characters.")
    return line
