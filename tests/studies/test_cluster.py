"""Jobs on a real Dask cluster of two worker processes, on loopback."""

import os
from functools import partial
from threading import Timer

import psutil
import pytest
from distributed import Client, Event, LocalCluster, SchedulerPlugin

import napari_hic as hic
from napari_hic.cli.main import main
from napari_hic.studies.batch import run_each
from tests.every_result import assert_same

SWEEP = partial(hic.sweep, alphas=[0.75], gammas=[0.8, 1.4], runs=3, seed=5)


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def remote_tasks(dask_scheduler):
    """How many of our tasks the workers have finished."""
    prefix = dask_scheduler.task_prefixes.get("run_remote_task")
    prefix = prefix or dask_scheduler.task_prefixes.get("_run_remote_task")
    return prefix.state_counts["memory"] if prefix else 0


def values(outcomes):
    assert [outcome.error for outcome in outcomes if outcome.error] == []
    return [outcome.value for outcome in outcomes]


def test_a_sweep_of_five_chromosomes_equals_that_on_threads_even_if_a_worker_dies(
    client, five_chromosomes
):
    def sweep_all():
        return values(hic.each_chromosome(SWEEP, five_chromosomes, split="setting"))

    on_threads, before = sweep_all(), client.run_on_scheduler(remote_tasks)
    assert len(on_threads) == 5
    with hic.on_cluster(client):
        assert_same(sweep_all(), on_threads)
    assert client.run_on_scheduler(remote_tasks) - before == 5 * 2

    pids = client.run(os.getpid)
    scheduler = client.cluster.scheduler
    killed = []

    class Killer(SchedulerPlugin):
        """Kills a worker that has finished a setting and has more to do."""

        def transition(self, key, start, finish, *args, worker=None, **kwargs):
            finished_one = finish == "memory" and "remote_task" in str(key)
            if finished_one and not killed and scheduler.workers[worker].processing:
                killed.append(pids[worker])
                psutil.Process(pids[worker]).kill()

    scheduler.add_plugin(Killer())
    with hic.on_cluster(client):
        assert_same(sweep_all(), on_threads)
    assert len(killed) == 1
    assert killed[0] not in client.run(os.getpid).values()


def test_the_command_sends_cells_to_a_scheduler(client, tmp_path):
    cells = hic.sample_path("simulated_cells.scool")
    words = [
        "smooth",
        str(cells),
        "-r",
        "chrA:0-3M",
        "--smoother",
        "box_filter",
        "--formats",
        "none",
    ]
    words += [word for cell in hic.open_source(cells).cells[:3] for word in ("--cell", cell)]
    before = client.run_on_scheduler(remote_tasks)
    assert main([*words, "-o", f"{tmp_path}/a", "--scheduler", client.scheduler.address]) == 0
    assert client.run_on_scheduler(remote_tasks) - before == 3
    assert main([*words, "-o", f"{tmp_path}/b"]) == 0
    assert_same(*(hic.load(tmp_path / name / "project.hicproj") for name in "ab"))


def test_studies_of_a_stack_are_split_by_cell(client):
    cells = hic.open_cells(hic.sample_path("simulated_cells.scool"), region="chrA:0-6M")
    cells = cells.select(cells.names[:3])

    def study():
        assessed = hic.assess_smoothing(cells, callers=["topdom"], smoothings=["RWS2"])
        return assessed, hic.boundary_frequency(cells)

    before = client.run_on_scheduler(remote_tasks)
    with hic.on_cluster(client):
        found = study()
    assert client.run_on_scheduler(remote_tasks) - before == 2 * 3
    assert_same(found, study())


def test_a_failure_on_a_worker_does_not_stop_the_rest(client):
    with hic.on_cluster(client):
        outcomes = list(run_each(lambda number: 6 // number, [3, 0, 2], stage="Dividing"))
    assert [outcome.value for outcome in outcomes] == [2, None, 3]
    assert outcomes[1].error.startswith("ZeroDivisionError")


def test_waiting_for_the_cluster_can_be_cancelled(client):
    monitor, never = hic.Monitor(), Event(client=client)
    timer = Timer(0.3, monitor.cancel)
    timer.start()
    with hic.on_cluster(client), monitor.watching(), pytest.raises(hic.Cancelled):
        list(run_each(lambda name: Event(name).wait(30), [never.name], stage="Waiting"))
    never.set()
