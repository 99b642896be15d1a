from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.model.runtime.map_cache import MapCache


def new_map():
    return hic.ContactMap.from_matrix(np.ones((40, 40)), chrom="c", bin_size=1)


def test_only_the_same_key_waits_and_its_waiter_can_be_cancelled():
    cache, began, may_end, monitor = MapCache(), Event(), Event(), hic.Monitor()

    def slow():
        began.set()
        may_end.wait(60)
        return new_map()

    with ThreadPoolExecutor() as pool:
        first = pool.submit(cache.get, ("map", 1), slow)
        began.wait()
        cache.get(("map", 2), new_map)
        monitor.cancel()
        with monitor.watching(), pytest.raises(hic.Cancelled):
            cache.get(("map", 1), new_map)
        assert not first.done()
        may_end.set()
        assert cache.get(("map", 1), new_map) is first.result()


def test_the_least_used_go_beyond_the_limit_in_bytes():
    cache = MapCache(25_000)
    a, b = (cache.get((key,), new_map) for key in "ab")
    assert cache.get(("a",), new_map) is a
    cache.get(("c",), new_map)
    assert cache.get(("a",), new_map) is a
    assert cache.get(("b",), new_map) is not b
