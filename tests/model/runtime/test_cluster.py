"""Jobs on a real Dask cluster of two worker processes, on loopback."""

import os
from functools import partial
from threading import Timer

import psutil
import pytest
from distributed import Client, Event, LocalCluster, SchedulerPlugin

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.model.runtime.batch import run_each
from tests.every_result import assert_same

SWEEP = partial(hic.sweep, alphas=[0.75], gammas=[0.8, 1.4], runs=3, seed=5, check=False)


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


class Watcher(SchedulerPlugin):
    """Counts our finished tasks. Given ``pids``, it kills a worker that is partway through them."""

    def __init__(self, scheduler):
        self.scheduler, self.finished, self.pids, self.killed = scheduler, 0, None, None

    def transition(self, key, start, finish, *args, worker=None, **kwargs):
        if (start, finish) == ("processing", "memory") and "remote_task" in str(key):
            self.finished += 1
            if self.pids and not self.killed and self.scheduler.workers[worker].processing:
                self.killed = self.pids[worker]
                psutil.Process(self.killed).kill()


@pytest.fixture
def watcher(client):
    scheduler = client.cluster.scheduler
    scheduler.add_plugin(plugin := Watcher(scheduler), name="watcher")
    yield plugin
    scheduler.remove_plugin("watcher")


def values(outcomes):
    assert [outcome.error for outcome in outcomes if outcome.error] == []
    return [outcome.value for outcome in outcomes]


def test_a_sweep_of_five_chromosomes_equals_that_on_threads_even_if_a_worker_dies(
    client, watcher, five_chromosomes
):
    def sweep_all():
        return values(
            hic.each_chromosome(SWEEP, five_chromosomes, bin_size=500_000, split="setting")
        )

    on_threads = sweep_all()
    assert len(on_threads) == 5
    with hic.on_cluster(client):
        assert_same(sweep_all(), on_threads)
    assert watcher.finished == 5 * 2

    watcher.pids = client.run(os.getpid)
    with hic.on_cluster(client):
        assert_same(sweep_all(), on_threads)
    assert watcher.killed in watcher.pids.values()
    assert watcher.killed not in client.run(os.getpid).values()


def test_the_command_sends_cells_to_a_scheduler(client, watcher, tmp_path):
    cells = hic.sample_path("simulated_cells.scool")
    words = [
        "smooth",
        str(cells),
        "-r",
        "chrB:0-3M",
        "--smoother",
        "box_filter",
        "--formats",
        "none",
    ]
    words += [word for cell in hic.open_source(cells).cells[:3] for word in ("--cell", cell)]
    assert main([*words, "-o", f"{tmp_path}/a", "--scheduler", client.scheduler.address]) == 0
    assert watcher.finished == 3
    assert main([*words, "-o", f"{tmp_path}/b"]) == 0
    assert_same(*(hic.load(tmp_path / name / "project.hicproj") for name in "ab"))


def test_studies_of_a_stack_are_split_by_cell(client, watcher):
    cells = hic.open_cells(hic.sample_path("simulated_cells.scool"), region="chrB:0-6M")
    cells = cells.select(cells.names[:3])

    def study():
        assessed = hic.assess_smoothing(cells, callers=["topdom"], smoothings=["RWS2"])
        return assessed, hic.boundary_frequency(cells)

    with hic.on_cluster(client):
        found = study()
    assert watcher.finished == 2 * 3
    assert_same(found, study())


def test_a_failure_on_a_worker_does_not_stop_the_rest(client):
    with hic.on_cluster(client):
        outcomes = list(run_each(lambda number: 6 // number, [3, 0, 2], stage="Dividing"))
    assert [outcome.value for outcome in outcomes] == [2, None, 3]
    assert outcomes[1].error.startswith("ZeroDivisionError")


def test_waiting_for_the_cluster_can_be_cancelled(client):
    monitor, never = hic.Monitor(), Event("never", client)
    timer = Timer(0.3, monitor.cancel)
    timer.start()
    with hic.on_cluster(client), monitor.watching(), pytest.raises(hic.Cancelled):
        list(run_each(lambda name: Event(name).wait(30), [never.name], stage="Waiting"))
    never.set()


def test_conditions_are_compared_a_chromosome_on_each_worker(client, watcher, tmp_path):
    words = ["compare", str(hic.sample_path("conditions/samples.csv")), "--figures", "none", "-q"]
    words += ["--kinds", "boundary,domain"]
    assert main([*words, "-o", f"{tmp_path}/a", "--scheduler", client.scheduler.address]) == 0
    assert watcher.finished == 2
    assert main([*words, "-o", f"{tmp_path}/b"]) == 0
    assert_same(*(hic.load(tmp_path / name / "project.hicproj") for name in "ab"))
