"""Refusing a problem that cannot fit in memory, before allocating for it."""

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

# Below this nothing is looked up, so that small calls stay cheap.
_ALWAYS_FITS = 2**26
_ROOT = Path("/")


class TooLargeError(ValueError):
    """The problem needs more memory than this process can have."""


class _CgroupFiles(NamedTuple):
    """Where one version of Linux's control groups keeps its memory accounts."""

    mount: str
    limit: str
    usage: str
    #: The entries of memory.stat that count as used, but are given up on demand.
    file_cache: tuple[str, str]


# By the controller's name in /proc/self/cgroup; version 2 has none.
_CGROUPS = {
    "": _CgroupFiles(
        "sys/fs/cgroup",
        "memory.max",
        "memory.current",
        ("active_file", "inactive_file"),
    ),
    "memory": _CgroupFiles(
        "sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}


def host_memory() -> float:
    """Bytes that this process can still allocate, under every limit that binds it."""
    try:
        import psutil
    except ImportError:  # a bare checkout, as on a GPU machine with no package index
        return math.inf
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    room += [limit - used.rss for limit in _slurm_limits()]
    if sys.platform == "linux":
        for kind, taken in (
            (psutil.RLIMIT_AS, used.vms),
            (psutil.RLIMIT_DATA, used.data),
        ):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(limit - taken)
        room += _cgroup_room()
    return max(min(room), 0)


def require_memory(n_bytes: float, what: str, available: float | None = None) -> None:
    """Raise `TooLargeError` if `what` needs more than `available` (default: the host's)."""
    if n_bytes < _ALWAYS_FITS:
        return
    available = host_memory() if available is None else available
    if n_bytes > available:
        raise TooLargeError(
            f"{what} needs about {n_bytes / 2**30:,.1f} GiB of memory; "
            f"{available / 2**30:,.1f} GiB are available"
        )


def _slurm_limits() -> list[int]:
    """Some sites enforce a job's memory by polling, with no control group."""
    per_node, per_cpu, cpus = (
        int(os.environ.get(f"SLURM_{name}", 0))
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    return [2**20 * megabytes for megabytes in (per_node, per_cpu * cpus) if megabytes]


def _cgroup_room() -> Iterator[int]:
    """What is left in this process's control group, and in each one above it."""
    for line in _read(_ROOT / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        group = PurePosixPath(path.lstrip("/"))
        for name in _CGROUPS.keys() & controllers.split(","):
            files = _CGROUPS[name]
            for level in group, *group.parents:
                folder = _ROOT / files.mount / level
                if (limit := _read(folder / files.limit)).isdigit():
                    stat = dict(
                        map(str.split, _read(folder / "memory.stat").splitlines())
                    )
                    cache = sum(int(stat.get(key, 0)) for key in files.file_cache)
                    yield int(limit) - int(_read(folder / files.usage) or 0) + cache


def _read(path: Path) -> str:
    # A container sees only some of the levels that /proc names.
    return path.read_text().strip() if os.access(path, os.R_OK) else ""
