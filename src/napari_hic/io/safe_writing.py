"""Writing a file so that a crash, or a lack of disk or memory, leaves the earlier one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from napari_hic.model.errors import HicError, TooLargeError
from napari_hic.model.runtime.memory import available_bytes

SPARE_BYTES = 2**24
"""What must be free for the libraries' own buffers. They do not survive running out."""


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a scratch file to write, which takes the place of ``path`` if the block ends well."""
    # Resolved, so that a link keeps pointing at the file.
    target = Path(os.path.realpath(Path(path).expanduser()))
    scratch = target.parent / f".{target.name[:40]}.{os.urandom(6).hex()}.part"
    with writing(path):
        if target.exists() and not target.is_file():
            raise HicError(f"{path} is a folder or a device, not a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError
        require_spare(SPARE_BYTES)
        scratch.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, scratch)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
        finally:
            with suppress(OSError):
                scratch.unlink()


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Raise `HicError` for failures of the file system, and for a lack of memory."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise HicError(f"There is no folder {Path(path).parent}.") from None
    except PermissionError:
        raise HicError(f"You do not have permission to write {path}.") from None
    except MemoryError:
        raise TooLargeError(
            f"{Path(path).name} could not be written (too little memory is free); "
            "close other maps or programs, and try again."
        ) from None
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise HicError(f"{Path(path).name} could not be written ({reason}).") from error


def require_spare(needed_bytes: int) -> None:
    """Inside `writing`, refuse at once: past a job's limit the process is killed without a word."""
    if available_bytes() < needed_bytes:
        raise MemoryError


def write_text(text: str, path: str | os.PathLike[str]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8", "backslashreplace")  # A file's name may be no UTF-8.
