"""The simulated sample data that ship with the package."""

from importlib.resources import files
from pathlib import Path

from napari_hic.model.errors import HicError
from napari_hic.model.region import list_names


def sample_path(name: str = "simulated.mcool") -> Path:
    """The path of a sample file: the simulated map, or its cells or annotations."""
    folder = Path(str(files("napari_hic_resources") / "sample_data"))
    names = sorted(path.name for path in folder.glob("simulated*"))
    if name not in names:
        raise HicError(f"There is no sample '{name}'; the samples are {list_names(names)}.")
    return folder / name
