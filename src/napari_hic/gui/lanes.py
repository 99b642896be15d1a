"""Which of the workspace's entries are tracks under the map."""

from collections.abc import Iterator

from napari_hic.communities.cores import Cores
from napari_hic.communities.peaks import PeakDifference
from napari_hic.gui.entries import is_visible
from napari_hic.gui.workspace import Workspace
from napari_hic.model.annotation import Annotation
from napari_hic.model.domains import Domains
from napari_hic.model.project import Entry
from napari_hic.model.track import Track
from napari_hic.plots.outlines import has_outlines
from napari_hic.plots.tracks import Lane, Marks
from napari_hic.studies.confidence import Confidence


def is_lane(entry: Entry) -> bool:
    """Whether an entry is shown only as a track."""
    return isinstance(entry.value, Annotation | Track | Confidence) and not has_outlines(
        entry.value
    )


def lanes_of(workspace: Workspace) -> list[Lane]:
    """Our own signals nearest to the map, and then the loaded tracks."""
    if workspace.map is None or not workspace.view.is_cis:
        return []
    entries = [entry for entry in workspace.here() if is_visible(entry)]
    entries.sort(key=lambda entry: (isinstance(entry.value, Annotation), entry.name))
    return [lane for entry in entries for lane in _lanes(entry, workspace)]


def _lanes(entry: Entry, workspace: Workspace) -> Iterator[Lane]:
    value = entry.value
    if isinstance(value, Confidence):
        yield Lane(entry.name, Marks(value.domains.bins.position(value.edges), value.confidence))
    elif isinstance(value, Annotation | Track | PeakDifference):
        if is_lane(entry) or isinstance(value, PeakDifference):
            yield Lane(entry.name, value)
    elif isinstance(value, Domains) and value.signal and entry is workspace.domain_entry():
        yield Lane(value.signal.name, value.signal, from_zero=False)
    elif isinstance(value, Cores) and entry is workspace.newest(Cores):
        yield Lane("Support of each bin in its community", value.support)
