"""Trace fused functions with real CuPy, and compile them with NVRTC; no device is needed.

It reads a JSON list of ["module:function", [[dtype, ndim or null], ...]], and prints
"ok" or "failed" for each.
"""

import builtins
import json
import pkgutil
import sys
from contextlib import suppress
from pathlib import Path

import cupy
import numpy as np

# Two that must fail: one is not traced, and the other's name is a word of C.
unnamed = lambda x: x + x  # noqa: E731


def double(x):
    return x + x


def argument(dtype, ndim):
    if ndim is None:
        return (getattr(builtins, dtype, None) or getattr(np, dtype))(1)
    nowhere = cupy.cuda.UnownedMemory(4096, 4096, None, device_id=0)
    return cupy.ndarray((2,) * ndim, dtype, cupy.cuda.MemoryPointer(nowhere, 0))


def compile_fused(function, kinds):
    fusion = cupy.fuse(function)
    # The launch fails without a device, but only after the trace.
    with suppress(cupy.cuda.runtime.CUDARuntimeError):
        fusion(*(argument(*kind) for kind in kinds))
    ((kernel, _),) = fusion._memo.values()
    parameters = kernel.in_params + kernel.out_params
    source = f"""
        #include <cupy/complex.cuh>
        #include <cupy/carray.cuh>
        {kernel.preamble}
        extern "C" __global__ void {kernel.name}(
            {", ".join(f"{x.ctype} {x.name}" for x in parameters)}
        ) {{ {kernel.operation}; }}
    """
    include = Path(cupy.__file__).parent / "_core/include"
    folders = [include, *Path().glob("nvidia/*/include")]
    folders += [
        include / "cupy/_cccl" / name for name in ("libcudacxx", "cub", "thrust")
    ]
    options = (
        "--std=c++17",
        "-default-device",
        *(f"-I{folder.resolve()}" for folder in folders),
    )
    cupy.cuda.compiler._NVRTCProgram(source).compile((*options, "-arch=compute_90"))


for name, kinds in json.load(sys.stdin):
    try:
        compile_fused(pkgutil.resolve_name(name), kinds)
        print("ok")
    except (ValueError, cupy.cuda.compiler.CompileException) as error:
        print("failed")
        print(name, error, file=sys.stderr)
