"""What an entry is, and how it is shown."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from napari_hic.model.annotation import Annotation, AnnotationKind
from napari_hic.model.domains import Domains
from napari_hic.model.project import Entry


def holds_domains(entry: Entry) -> bool:
    value = entry.value
    return isinstance(value, Domains) or (isinstance(value, Annotation) and value.kind == "domains")


def is_visible(entry: Entry) -> bool:
    return bool(entry.style.get("visible", True))


def styled(entry: Entry, **style: Any) -> Entry:
    return replace(entry, style={**entry.style, **style})


def annotation_names(entries: Iterable[Entry], *kinds: AnnotationKind) -> list[str]:
    return [e.name for e in entries if isinstance(e.value, Annotation) and e.value.kind in kinds]


def is_edited(entry: Entry) -> bool:
    return entry.value.history.function == "edit_domains"
