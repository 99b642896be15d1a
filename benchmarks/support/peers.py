"""Making the peers run: the dots and the pile-up of cooltools 0.7.1 fail under pandas 3."""

import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

CACHE = Path(tempfile.gettempdir()) / "napari-hic-benchmarks"


def use_pandas_2() -> None:
    """For this process and those that it starts. It must come before pandas is imported."""
    if version("pandas").startswith("2."):
        return
    if not (folder := CACHE / "pandas-2").exists():
        install = ["uv", "pip", "install", "--quiet", "--no-deps", "--target", folder]
        subprocess.run([*install, "pandas<3", "pytz", "tzdata"], check=True)
    sys.path.insert(0, str(folder))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (str(folder), os.getenv("PYTHONPATH"))))
