"""Turning the ways in which reading a file can fail into sentences."""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from napari_hic.model.errors import HicError, TooLargeError
from napari_hic.model.runtime.memory import fits, shortage

DAMAGE = (KeyError, ValueError, TypeError, IndexError, RuntimeError, OverflowError)
"""What the libraries for binary formats raise on a damaged file."""

BIGWIG_SIGNATURES = (b"\x26\xfc\x8f\x88", b"\x88\x8f\xfc\x26")
BIGBED_SIGNATURES = (b"\xeb\xf2\x89\x87", b"\x87\x89\xf2\xeb")


@contextmanager
def reading(path: str | Path, *damage: type[Exception]) -> Iterator[None]:
    """Raise `HicError` for failures of the file system, and for the exceptions in ``damage``."""
    name = Path(path).name
    unreadable: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error, *damage)
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise HicError(f"There is no file {path}.") from None
    except IsADirectoryError:
        raise HicError(f"{path} is a folder, not a file.") from None
    except PermissionError:
        raise HicError(f"You do not have permission to read {path}.") from None
    except BlockingIOError:
        raise HicError(f"{name} is locked by a program that is writing to it.") from None
    except UnicodeDecodeError:
        raise HicError(f"{name} is neither a known binary format nor UTF-8 text.") from None
    except MemoryError:
        raise TooLargeError(f"{name} does not fit in memory; convert it to .mcool.") from None
    except unreadable as error:
        detail = " ".join(str(error).split()).rstrip(".")
        raise HicError(
            f"{name} cannot be read; it may be damaged or cut short ({detail})."
        ) from error


class FileState(NamedTuple):
    """A file as it was when it was opened."""

    path: Path
    stamp: tuple[int, int, int]

    @classmethod
    def of(cls, path: Path) -> "FileState":
        with reading(path, ValueError):
            status = path.stat()
        return cls(path, (status.st_ino, status.st_mtime_ns, status.st_size))

    def unchanged(self) -> Path:
        """The path, unless the file was rewritten: its old table would misplace the new data."""
        if self.of(self.path) != self:
            raise changed(self.path)
        return self.path


def changed(path: str | Path) -> HicError:
    return HicError(f"{Path(path).name} has changed since it was opened; open it again.")


def checked_path(path: object) -> Path:
    """What a user gave as a path, made absolute."""
    if not isinstance(path, str | PathLike):
        raise HicError(f"Give the path of a file, not {type(path).__name__} data.")
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (Path's raises on "~$a.csv")


def plain_path(path: Path) -> Path:
    """The path or a link to it, for libraries that split it at ``::`` or need it in UTF-8."""
    is_plain = "::" not in str(path) and not re.search("[\ud800-\udfff]", str(path))
    return path if is_plain else _link_to(path)[0]


@cache
def _link_to(path: Path) -> tuple[Path, TemporaryDirectory[str]]:
    folder = TemporaryDirectory()  # It is removed when the program ends.
    link = Path(folder.name) / ("map.gz" if path.suffix == ".gz" else "map")
    link.symlink_to(path)
    return link, folder


def first_bytes(path: str | Path) -> bytes:
    """Enough of a file's start to tell its format."""
    with reading(path, ValueError), Path(path).open("rb") as file:
        start = file.read(16)
    if not start:
        raise HicError(f"{Path(path).name} is empty.")
    return start


def require_room(needed_bytes: float, path: str | Path) -> None:
    """Refuse a file that must be held whole, and would not fit."""
    if not fits(needed_bytes):
        raise TooLargeError(
            f"Reading {Path(path).name} needs at least {shortage(needed_bytes)}; "
            "use a file with larger bins or a smaller region, "
            "or convert it to .mcool, which is read piece by piece."
        )
