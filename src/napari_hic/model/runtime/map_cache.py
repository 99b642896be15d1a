"""The maps that were read or balanced last, since the display and the analyses want the same."""

from collections.abc import Callable, Collection, Hashable
from threading import Condition

from napari_hic.model.contacts import ContactMap
from napari_hic.model.runtime.progress import check_cancelled

Key = tuple[Hashable, ...]
"""Its first item is the owner, such as the file."""

_MOST_BYTES = 600_000_000
_SECONDS_BETWEEN_CHECKS = 0.05


class MapCache:
    """It may be used from any thread. The newest map stays, even if it is over the limit."""

    def __init__(self, most_bytes: int = _MOST_BYTES) -> None:
        self._most_bytes = most_bytes
        self._maps: dict[Key, ContactMap] = {}
        self._under_way: set[Key] = set()
        self._changed = Condition()

    def get(self, key: Key, compute: Callable[[], ContactMap]) -> ContactMap:
        """Only those who want the same key wait for each other, and they can be cancelled."""
        with self._changed:
            while key in self._under_way:
                self._changed.wait(_SECONDS_BETWEEN_CHECKS)
                check_cancelled()
            if key in self._maps:
                found = self._maps[key] = self._maps.pop(key)
                return found
            self._under_way.add(key)
        try:
            self._add(key, found := compute())
            return found
        finally:
            with self._changed:
                self._under_way.remove(key)
                self._changed.notify_all()

    def keep_only(self, owners: Collection[Hashable]) -> None:
        with self._changed:
            self._maps = {key: held for key, held in self._maps.items() if key[0] in owners}

    def _add(self, key: Key, contacts: ContactMap) -> None:
        with self._changed:
            self._maps[key] = contacts
            while len(self._maps) > 1 and sum(map(_bytes, self._maps.values())) > self._most_bytes:
                del self._maps[next(iter(self._maps))]


def _bytes(contacts: ContactMap) -> int:
    return int(contacts.upper.data.nbytes + contacts.upper.indices.nbytes) + 20 * len(contacts)
