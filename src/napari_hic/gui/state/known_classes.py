"""The known classes, such as A and B, that the communities on show are measured against."""

from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from napari_hic.communities.divisions import Known
from napari_hic.communities.make_up import make_up
from napari_hic.gui.state.workspace import Workspace
from napari_hic.matrix.compartments import Compartments
from napari_hic.model.annotation import Annotation
from napari_hic.model.errors import HicError
from napari_hic.model.history import Result
from napari_hic.model.partition import Partition
from napari_hic.model.work.project import Entry

_sentences: WeakKeyDictionary[Result, WeakKeyDictionary[Result, str]] = WeakKeyDictionary()


class KnownClasses(NamedTuple):
    """``sentence`` says what the ``communities`` are made of."""

    entry: Entry
    known: Known
    communities: Partition
    sentence: str


def known_classes(workspace: Workspace) -> KnownClasses | None:
    """The newest compartments or list of classes on show, if there are communities too."""
    in_use = workspace.shown.scene.communities
    if in_use is None or not isinstance(communities := in_use.part, Partition):
        return None
    told = _sentences.setdefault(communities, WeakKeyDictionary())
    for entry in reversed(workspace.own()):
        known = entry.value
        if isinstance(known, Compartments) or (
            isinstance(known, Annotation) and known.kind == "intervals"
        ):
            if known not in told:
                told[known] = ""
                with suppress(HicError):  # It has no classes here.
                    told[known] = make_up(communities, known).summary
            if told[known]:
                return KnownClasses(entry, known, communities, told[known])
    return None
