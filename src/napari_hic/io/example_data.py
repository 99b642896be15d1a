"""The simulated sample data that ship with the package."""

from importlib.resources import files
from pathlib import Path

from napari_hic.model.errors import HicError
from napari_hic.model.region import list_names


def sample_path(name: str = "simulated.mcool") -> Path:
    """The path of a sample file: the simulated map, its cells or annotations, or a replicate.

    Parameters
    ----------
    name
        Such as "simulated_genes.bed", or "conditions/samples.csv", which lists two replicates each
        of a control and a knockout.

    Returns
    -------
    Path
        Where the file is installed.

    Examples
    --------
    >>> hic.sample_path("conditions/control_rep1.cool").is_file()
    True
    """
    folder = Path(str(files("napari_hic_resources") / "sample_data"))
    paths = [*sorted(folder.glob("simulated*")), *sorted(folder.glob("conditions/*"))]
    names = [path.relative_to(folder).as_posix() for path in paths]
    if name not in names:
        raise HicError(f"There is no sample '{name}'; the samples are {list_names(names)}.")
    return folder / name
