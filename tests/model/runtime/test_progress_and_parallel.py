import threading

import pytest

from napari_hic import Cancelled, HicError, Monitor
from napari_hic.model.runtime.parallel import parallel_map, random_stream
from napari_hic.model.runtime.progress import muted, publish, report


def test_a_monitor_hears_only_what_happens_while_it_watches_unmuted():
    heard = []
    with Monitor(lambda *step: heard.append(step), heard.append).watching():
        report("a", 1, 2)
        with muted():
            report("inner", 1, 2)
            publish("inner")
        publish("partial")
    report("later", 1, 2)
    assert heard == [("a", 1, 2), "partial"]


def test_cancelling_reaches_muted_work():
    with Monitor().watching() as monitor, muted():
        monitor.cancel()
        with pytest.raises(Cancelled):
            report("a", 0, 1)


def test_results_keep_their_order_and_do_not_depend_on_the_workers():
    def draw(run):
        report("inner", 0, 1)
        return random_stream(7, run).random()

    expected, heard = [draw(run) for run in range(40)], []
    assert len(set(expected)) == 40
    for workers in (1, 3):
        with Monitor(lambda *step: heard.append(step)).watching():
            assert list(parallel_map(draw, range(40), stage="s", workers=workers)) == expected
    assert heard == [("s", done, 40) for done in range(41)] * 2


@pytest.mark.parametrize("error", [Cancelled, HicError])
def test_a_cancelled_or_failed_job_starts_few_more_tasks_and_leaves_no_thread(error):
    started, threads = [], set(threading.enumerate())

    def task(item):
        started.append(item)
        if item == 3:
            if error is HicError:
                raise HicError("bad")
            monitor.cancel()

    with Monitor().watching() as monitor, pytest.raises(error):
        list(parallel_map(task, range(1000), stage="s", workers=2))
    assert len(started) < 20
    assert set(threading.enumerate()) <= threads


def test_a_map_inside_a_task_stays_on_its_thread():
    def threads(_):
        inner = parallel_map(lambda _: threading.get_ident(), range(3), stage="inner")
        return {threading.get_ident(), *inner}

    assert [len(found) for found in parallel_map(threads, range(4), stage="s", workers=2)] == [
        1
    ] * 4
