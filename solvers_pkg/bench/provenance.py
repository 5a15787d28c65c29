"""Where a result came from: our code, the libraries and the machine."""

import hashlib
import json
import platform
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any

import psutil
import scipy.linalg  # noqa: F401 (loads its BLAS, so that every run lists the same ones)
from llvmlite import binding as llvm
from threadpoolctl import threadpool_info

from solvers_pkg.bench.benchopt_private import system_info
from solvers_pkg.bench.digests import LIBRARIES, PACKAGE, source_digest
from solvers_pkg.bench.user_code import commit_of

_DISTRIBUTIONS = "vigw-bench", *LIBRARIES.values(), "cupy-cuda12x", "cupy-cuda13x"


@cache
def versions() -> dict[str, str]:
    """Versions of Python and of the installed libraries that results depend on."""
    found = {"python": platform.python_version()}
    for name in _DISTRIBUTIONS:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def provenance(threads: int) -> str:
    """The JSON that the last row of every run carries; the `Session` adds to it."""
    return json.dumps(_installation() | {"threads": threads})


@cache
def _installation() -> dict[str, Any]:
    machine = _machine()
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    blas = {f"{pool['internal_api']} {pool['version']}" for pool in pools}
    # What decides how sums are rounded. Unlike CPUs can share a name in a cloud.
    arithmetic = [
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
        machine["system"],
        machine.get("gpu"),
        sorted(blas | {str(pool.get("architecture")) for pool in pools}),
        [versions()[name] for name in ("numpy", "scipy", "numba")],
    ]
    # An installed copy may lie inside somebody else's repository.
    is_checkout = (PACKAGE.parent / ".git").exists()
    return {
        "commit": "",
        **(commit_of(PACKAGE / "__init__.py") if is_checkout else {}),
        "source_digest": source_digest(),
        "versions": versions(),
        "blas": ", ".join(sorted(blas)),
        "machine": machine,
        # No host name: identical nodes of a cluster count as one machine.
        "machine_id": _short_digest(machine),
        "arithmetic_id": _short_digest(arithmetic),
    }


def _machine() -> dict[str, Any]:
    info = system_info()
    machine = {
        "cpu": info["system-processor"] or platform.machine(),
        "cores": psutil.cpu_count(),
        "memory_gib": info["system-ram (GB)"],
        "system": f"{platform.system()} {platform.machine()}",
    }
    return machine | ({"gpu": info["version-cuda"]} if info["version-cuda"] else {})


def _short_digest(facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]
