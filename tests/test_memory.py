"""Every kind of memory limit is seen, less what is in use."""

import sys
from types import SimpleNamespace

import psutil
import pytest

from solvers_pkg import memory

MIB = 2**20
V1, V2 = "sys/fs/cgroup/memory", "sys/fs/cgroup"
LIMITS = {
    "a systemd or SLURM group above ours": {
        "proc/self/cgroup": "0::/slurm/job_1/step_0\n",
        f"{V2}/slurm/job_1/step_0/memory.max": "max\n",
        f"{V2}/slurm/job_1/memory.max": f"{500 * MIB}\n",
        f"{V2}/slurm/job_1/memory.current": f"{400 * MIB}\n",
        f"{V2}/slurm/job_1/memory.stat": f"anon 1\ninactive_file {100 * MIB}\n",
    },
    "version 1": {
        "proc/self/cgroup": "5:cpu,cpuacct:/\n4:memory:/slurm/job_1\n0::/\n",
        f"{V1}/memory.limit_in_bytes": "9223372036854771712\n",
        f"{V1}/slurm/job_1/memory.limit_in_bytes": f"{300 * MIB}\n",
        f"{V1}/slurm/job_1/memory.usage_in_bytes": f"{150 * MIB}\n",
        f"{V1}/slurm/job_1/memory.stat": f"total_active_file {50 * MIB}\n",
    },
    "a container, which sees its own group as the root": {
        "proc/self/cgroup": "4:memory:/docker/abc\n",
        f"{V1}/memory.limit_in_bytes": f"{200 * MIB}\n",
    },
}


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
@pytest.mark.parametrize("kind", LIMITS)
def test_a_control_group_limits_what_is_available(kind, tmp_path, monkeypatch):
    for name, text in LIMITS[kind].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(memory, "_ROOT", tmp_path)
    assert memory.host_memory() == 200 * MIB
    with pytest.raises(memory.TooLargeError, match=r"0\.2 GiB are available"):
        memory.require_memory(201 * MIB, "this")


def test_memory_that_others_use_is_not_available(monkeypatch):
    state = SimpleNamespace(total=2**40, available=100 * MIB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: state)
    assert memory.host_memory() == 100 * MIB


@pytest.mark.parametrize(("name", "cpus"), [("NODE", 1), ("CPU", 4)])
def test_slurms_limit_counts_without_a_control_group(monkeypatch, name, cpus):
    used = psutil.Process().memory_info().rss // MIB
    monkeypatch.setenv(f"SLURM_MEM_PER_{name}", str((used + 200) // cpus))
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "4")
    assert memory.host_memory() == pytest.approx(200 * MIB, rel=0.1)
