"""The domain callers by name. Each is ``caller(contacts, **settings) -> Domains``."""

from collections.abc import Callable

from napari_hic.model.domains import Domains
from napari_hic.tads.topdom import topdom

CALLERS: dict[str, Callable[..., Domains]] = {
    "topdom": topdom,
}
