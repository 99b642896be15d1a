"""Save every kind of result in the present format, for the test that later versions open it.

Run ``python -m scripts.make_saved_example`` once for each new format version. Once a version is
released, its file is never made again.
"""

from pathlib import Path

import napari_hic as hic
from napari_hic.io.projects.moved_files import map_files
from napari_hic.io.projects.records import pack, unpack
from napari_hic.io.projects.store import FORMAT_VERSION, SUFFIX
from tests.every_result import every_result

PATH = Path(__file__).parents[1] / "tests" / "io" / "saved" / f"version_{FORMAT_VERSION}{SUFFIX}"


def main() -> None:
    entries = (hic.Entry(name, value, "chrA", "map") for name, value in every_result().items())
    maps = (map_files("map", [hic.sample_path()], {}),)
    project = hic.Project(maps, tuple(entries), {"map": "map", "chrom": "chrA"})
    # The folders of the machine that makes the file mean nothing elsewhere.
    bare_names = {str(path): path.name for path in hic.sample_path().parent.rglob("*")}
    hic.save(unpack(pack(project), bare_names), PATH)
    print(f"{PATH.name}: {PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
