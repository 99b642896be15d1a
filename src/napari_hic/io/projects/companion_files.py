"""The files beside a map that are read with it."""

import os
import re
from pathlib import Path

from napari_hic.io.files import first_bytes

_NORM_SUFFIXES = {"KR": ".KRnorm", "VC": ".VCnorm", "VC_SQRT": ".SQRTVCnorm"}
_SELF_CONTAINED = (b"\x89HDF", b"HIC\0")


def companion_files(matrix: Path, bin_table: Path | None) -> list[tuple[str, Path]]:
    """Those that are there now, each after a word for what it is. ``bin_table`` is the user's."""
    found: list[tuple[str, Path]] = []
    if not first_bytes(matrix).startswith(_SELF_CONTAINED):
        from napari_hic.io.maps.bin_tables import find_bin_table  # It needs pandas, which is slow.

        found += norm_files(matrix).items()
        bin_table = bin_table or find_bin_table(matrix)
    if bin_table and os.path.isfile(bin_table):  # noqa: PTH113 (Path's raises in a closed folder)
        found.append(("bins", bin_table))
    return found


def norm_files(matrix: Path) -> dict[str, Path]:
    """Rao's files of divisors, by the name of their normalization."""
    stem = re.sub(r"(\.(RAWobserved|txt|tsv|csv|gz))+$", "", matrix.name)
    return {
        name: path
        for name, suffix in _NORM_SUFFIXES.items()
        for gz in (".gz", "")
        if (path := matrix.parent / f"{stem}{suffix}{gz}").is_file()
    }
