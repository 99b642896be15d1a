"""Running where the user has no home folder to write in, as in many containers."""

import atexit
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

_FOLDERS = {"XDG_CACHE_HOME": "~/.cache", "XDG_CONFIG_HOME": "~/.config"}


def replace_unwritable_home() -> None:
    """Give Numba, matplotlib and napari private folders, which last as long as this process.

    Numba runs what it finds in its cache, so a folder must never have a predictable name.
    """
    for variable, usual in _FOLDERS.items() if sys.platform == "linux" else ():
        if not _is_writable(os.environ.get(variable) or usual):
            with suppress(OSError):  # The analyses run without any folder.
                os.environ[variable] = folder = tempfile.mkdtemp(prefix="napari-hic-")
                atexit.register(shutil.rmtree, folder, ignore_errors=True)


def _is_writable(folder: str) -> bool:
    """Or can be made. Path's own methods raise without a home, or in a closed one."""
    path = Path(os.path.expanduser(folder))  # noqa: PTH111
    nearest = next(filter(os.path.exists, (path, *path.parents)), path)
    return path.is_absolute() and nearest.is_dir() and os.access(nearest, os.W_OK)
