"""Naming layers as the workspace names what they show."""

from collections.abc import Mapping
from typing import Any


def name_layers(names: Mapping[Any, str]) -> None:
    """napari numbers a name that another layer has, so those that change first give theirs up."""
    wrong = {layer: name for layer, name in names.items() if layer.name != name}
    for layer in wrong if len(wrong) > 1 else ():
        layer.name = f"{id(layer)}"
    for layer, name in wrong.items():
        layer.name = name
