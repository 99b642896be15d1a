"""The reader, the samples and the writer that napari.yaml names."""

from collections.abc import Callable
from os import fspath
from pathlib import Path
from typing import Any

import napari
from napari.utils.notifications import show_error

from napari_hic.gui.canvas.map_layers import METADATA_KEY, map_layer_data
from napari_hic.gui.files.claims import has_anyones_suffix, holds_our_data
from napari_hic.gui.files.opening import holds_map
from napari_hic.gui.panel import show_panel
from napari_hic.io.example_data import sample_path
from napari_hic.io.exports.formats import export
from napari_hic.io.figures.picture import first_picture
from napari_hic.io.opening_maps import open_map
from napari_hic.io.sample_sheet import read_sample_sheet
from napari_hic.model.errors import HicError, MissingArgumentError, UnknownLayoutError
from napari_hic.model.work.project import Entry
from napari_hic.studies.running.open_map import OpenMap

SAMPLE_TRACKS = ("simulated_genes.bed", "simulated_peaks.narrowPeak")
_NO_LAYERS = [(None,)]
_MOST_TEXT_BYTES_READ_AT_ONCE = 5_000_000
_INDEXED_SUFFIXES = (".cool", ".mcool", ".scool", ".hic")


def get_reader(path: str | list[str]) -> Callable[[Any], list[Any]] | None:
    """A file whose suffix only Hi-C uses is ours even if it is damaged, so that we can say so."""
    first = fspath(path[0] if isinstance(path, list) else path)
    is_ours = holds_our_data(first) if has_anyones_suffix(first) else not Path(first).is_dir()
    return read_layers if is_ours else None


def read_layers(path: str | list[str]) -> list[Any]:
    """A map's image layer. All else, and whatever takes long, is left to the Hi-C panel."""
    paths = [fspath(one) for one in path] if isinstance(path, list) else [fspath(path)]
    if (viewer := napari.current_viewer()) is None:
        return [_layer_data(open_map(paths))]
    panel = show_panel(viewer)
    try:
        if all(map(_opens_at_once, paths)) and holds_map(paths[0]):
            panel.session.say("")
            return [_layer_data(open_map(paths))]
    except (MissingArgumentError, UnknownLayoutError):
        pass  # The panel asks.
    except HicError as error:  # Raised, it would make napari offer other readers.
        panel.session.complain(str(error))
        return _NO_LAYERS
    panel.opener.open(paths)
    return _NO_LAYERS


def genome_sample() -> list[Any]:
    layers = read_layers(str(sample_path()))
    if (viewer := napari.current_viewer()) is not None:
        show_panel(viewer).opener.open_each([str(sample_path(name)) for name in SAMPLE_TRACKS])
    return layers


def cells_sample() -> list[Any]:
    return read_layers(str(sample_path("simulated_cells.scool")))


def conditions_sample() -> list[Any]:
    rows = read_sample_sheet(sample_path("conditions/samples.csv"))
    if (viewer := napari.current_viewer()) is not None:
        opener = show_panel(viewer).opener
        opener.got_samples.emit()
        opener.open([str(sample_path(SAMPLE_TRACKS[0]))])
    return [layer for row in reversed(rows) for layer in read_layers(row.path)]


def write_layer(path: str, layers: list[tuple[Any, dict[str, Any], str]]) -> list[str]:
    """Export the value behind a layer, not its pixels or its shapes."""
    shown = layers[0][1].get("metadata", {}).get(METADATA_KEY) if len(layers) == 1 else None
    try:
        if isinstance(shown, Entry):
            export(shown.value, path)
        elif isinstance(shown, OpenMap) and (viewer := napari.current_viewer()) is not None:
            export(show_panel(viewer).session.piece(shown).counts(), path)
        else:
            raise HicError("Only the layers of the Hi-C panel can be saved in this format.")
    except HicError as error:
        show_error(str(error))
        return []
    return [path]


def _layer_data(opened: OpenMap) -> Any:
    assert opened.files is not None
    picture = first_picture(opened, next(iter(opened.source.chromosomes)))
    return map_layer_data(opened, picture, opened.files.name)


def _opens_at_once(path: str) -> bool:
    file = Path(path)
    is_small = not file.is_file() or file.stat().st_size < _MOST_TEXT_BYTES_READ_AT_ONCE
    return is_small or file.suffix.lower() in _INDEXED_SUFFIXES
