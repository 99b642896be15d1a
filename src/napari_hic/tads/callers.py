"""The domain callers by name. Each is an analysis, ``caller(contacts, **settings) -> Domains``.

A caller's first setting is its main one, which the window puts under a slider. To add a caller,
import it here and give it a line in `CALLERS`.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from napari_hic.model.domains import Domains
from napari_hic.tads.catch import catch
from napari_hic.tads.hicseg import hicseg
from napari_hic.tads.insulation import insulation
from napari_hic.tads.topdom import topdom

CALLERS: dict[str, Callable[..., Domains]] = {
    "topdom": topdom,
    "hicseg": hicseg,
    "catch": catch,
    "insulation": insulation,
}


if TYPE_CHECKING:
    CallerName = str
else:
    CallerName = Literal[*CALLERS]
