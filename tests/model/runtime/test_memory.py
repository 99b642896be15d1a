from types import SimpleNamespace

import psutil
import pytest

from napari_hic import Bins, HicError
from napari_hic.model.runtime import memory

GB = 10**9
V1, V2 = "cgroup cgroup rw,memory", "cgroup2 cgroup2 rw"
V1_FILE, V1_NO_LIMIT = "memory.limit_in_bytes", 2**63 - 4096


def test_a_refusal_names_sizes_that_would_fit(monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: GB)
    bins = Bins("c", 0, 250_000_000, 1000)
    memory.require_memory(GB, "A dense map", bins)
    with pytest.raises(HicError, match=r"500\.0 GB .* bin size of 50 kb or a region of 10 Mb"):
        memory.require_memory(8 * len(bins) ** 2, "A dense map", bins)


@pytest.mark.parametrize(
    ("groups", "system", "root", "files", "limit"),
    [
        ("0::/", V2, "/", {"memory.max": 8 * GB}, 8 * GB),
        ("0::/job/task", V2, "/", {"job/memory.max": 9 * GB, "job/task/memory.max": "max"}, 9 * GB),
        ("0::/job", V2, "/", {"job/memory.max": "max", "other/memory.max": GB}, None),
        (
            "5:cpu:/x\n4:memory:/a:b\n0::/",
            V1,
            "/",
            {f"a:b/{V1_FILE}": 7 * GB, f"x/{V1_FILE}": GB},
            7 * GB,
        ),
        ("4:cpu,memory:/docker/1f", V1, "/docker/1f", {V1_FILE: 6 * GB}, 6 * GB),
        ("4:memory:/", V1, "/", {V1_FILE: V1_NO_LIMIT}, None),
        (None, V2, "/", {"memory.max": GB}, None),
    ],
    ids=["container", "job", "another's limit", "v1 job", "v1 container", "v1 free", "not Linux"],
)
def test_the_limit_of_the_own_cgroup_counts(
    tmp_path, monkeypatch, groups, system, root, files, limit
):
    mounts = f"1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:3 {root} {tmp_path} rw shared:4 - {system}\n"
    for name, text in (files | ({"cgroup": groups, "mountinfo": mounts} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n".replace("\n\n", "\n"))
    monkeypatch.setattr(memory, "_OWN_PROCESS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=50 * GB))
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(rss=GB, vms=GB))
    assert memory.available_bytes() == (limit - GB if limit else 50 * GB)
