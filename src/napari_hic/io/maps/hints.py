"""What the caller and a file's name say about a map that does not say it itself."""

import re
from dataclasses import dataclass
from pathlib import Path

from napari_hic.model.errors import MissingArgumentError
from napari_hic.model.region import parse_length

_CHROM = re.compile(r"(?<![a-z])chr_?(\d{1,2}[lrab]?|[ivx]+|[ywzm]|mt)(?![a-z\d])", re.IGNORECASE)
_NUMBER = r"\d+(?:\.\d+)?"
_RANGE = re.compile(rf"(?<![a-z\d]){_NUMBER}(?:(?:[km]b)?-|mb_){_NUMBER}mb|\d{{5,}}-\d{{5,}}")
_SIZE = re.compile(r"(?<![a-z\d])(?:(?:\d\.)?\d+(?:[km]b|bp)|[1-9]\d{1,4}000|5000)(?![a-z\d])")
_LARGEST_BIN_BP = 10_000_000
_WORDS = {"chrom": "its chromosome", "bin_size": "its bin size"}


@dataclass(frozen=True)
class FileHints:
    """The arguments of `open_source`, and the ``region`` that `read` is after."""

    path: Path
    chrom: str | None = None
    bin_size: int | None = None
    stored_bin_size: int | None = None
    bin_table: Path | None = None
    start: int | None = None
    region: str | None = None

    @property
    def stated_chrom(self) -> str | None:
        """The chromosome that ``chrom`` or the file's name gives."""
        named = {f"chr{match.upper()}" for match in _CHROM.findall(self.path.name)}
        return self.chrom or (named.pop() if len(named) == 1 else None)

    @property
    def named_bin_size(self) -> int | None:
        """The length in the file's name, if there is just one."""
        name = _RANGE.sub("_", _CHROM.sub("_", self.path.name.lower()))
        sizes = {parse_length(text) for text in _SIZE.findall(name)}
        sizes = {size for size in sizes if 0 < size <= _LARGEST_BIN_BP}
        return sizes.pop() if len(sizes) == 1 else None

    def own_bin_size(self) -> int | None:
        """The size of the bins of a file that does not show it. A name may mean another length."""
        named = self.named_bin_size
        if not self.stored_bin_size and named and self.bin_size not in (None, named):
            raise MissingArgumentError(
                f"The name of {self.path.name} suggests bins of {named:,} bp, not the "
                f"{self.bin_size:,} bp asked for; give stored_bin_size, the size of its own bins.",
                ("stored_bin_size",),
            )
        return self.stored_bin_size or self.bin_size or named

    @property
    def any_chrom(self) -> str | None:
        """The stated chromosome, or else the region's."""
        return self.stated_chrom or self.region_chrom or None

    @property
    def region_chrom(self) -> str:
        return re.sub(r":[^:]*(?:-|–|\.\.)[^:]*$", "", self.region or "").strip()

    def require(self, chrom: str | None, bin_size: int | None) -> tuple[str, int]:
        """Both values, or a `MissingArgumentError` that asks for those that are None."""
        if chrom is None or bin_size is None:
            lacking = [name for name, got in zip(_WORDS, (chrom, bin_size), strict=True) if not got]
            raise MissingArgumentError(
                f"{self.path.name} does not say {' or '.join(_WORDS[name] for name in lacking)}; "
                f"give {' and '.join(lacking).replace('chrom', 'region (or chrom)')}.",
                tuple(lacking),
            )
        return chrom, bin_size
