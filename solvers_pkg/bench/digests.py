"""Digests of files, of this package's source and of an instance's arrays."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

PACKAGE = Path(__file__).parents[1]
#: The modules that our solvers and the peers run on, and their distributions.
LIBRARIES = {
    "benchopt": "benchopt",
    "numpy": "numpy",
    "scipy": "scipy",
    "numba": "numba",
    "ot": "pot",
    "sklearn": "scikit-learn",
    "clarabel": "clarabel",
    "highspy": "highspy",
    "aequilibrae": "aequilibrae",
    "ott": "ott-jax",
    "jax": "jax",
    "cupy": "cupy",
}
_LENGTH = 16


def files_digest(paths: Iterable[Path]) -> str:
    """Digest of the files' contents, in order."""
    digest = hashlib.sha256()
    for path in paths:
        stat = path.stat()
        digest.update(_content_digest(path, stat.st_size, stat.st_mtime_ns))
    return digest.hexdigest()[:_LENGTH]


@cache
def _content_digest(path: Path, size: int, modified: int) -> bytes:
    # benchopt asks once per run; size and time stamp say when to read again.
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@cache
def source_digest() -> str:
    """Digest of the code that a result depends on, as this process loaded it."""
    folders = ("bench", "data", "gw", "vi")
    nested = (path for name in folders for path in (PACKAGE / name).rglob("*.py"))
    return files_digest(sorted([*PACKAGE.glob("*.py"), *nested]))


@cache
def libraries_digest() -> str:
    """Digest of where the libraries' files lie, and of when they were last changed.

    A version number would miss an edit to a fork of POT.
    """
    stamps = [
        (str(path), path.stat().st_mtime_ns)
        for name in LIBRARIES
        for path in module_files(name, (".py", ".so", ".pyd"))
    ]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:_LENGTH]


def module_files(name: str, suffixes: tuple[str, ...] = (".py",)) -> list[Path]:
    """The files of a top-level module or package, outermost first; it is not imported."""
    spec = find_spec(name) if name else None
    if spec is None:
        return []
    if spec.submodule_search_locations is None:
        return [Path(str(spec.origin)).resolve()] if spec.has_location else []
    files = [
        Path(folder, file)
        for root in spec.submodule_search_locations
        for folder, _, names in os.walk(Path(root).resolve())
        for file in names
        if file.endswith(suffixes)
    ]
    return sorted(files, key=lambda path: (len(path.parts), str(path)))


def arrays_digest(values: Iterable[Any]) -> str:
    """Digest of dense arrays, sparse arrays and scalars, in order."""
    digest = hashlib.sha256()
    for value in values:
        digest.update(repr(np.shape(value)).encode())
        if sparse.issparse(value):
            csr = value.tocsr()
            parts = [csr.indptr, csr.indices, csr.data]
        else:
            parts = [np.asarray(value)]
        for part in parts:
            if part.dtype.hasobject:
                digest.update(repr(part.tolist()).encode())
            else:
                digest.update(np.ascontiguousarray(part).data)
    return digest.hexdigest()[:_LENGTH]
