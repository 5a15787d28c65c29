"""The one way in which kernels are compiled and cached."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from types import ModuleType
from typing import Any

from numba import njit, types
from numba.experimental import structref
from numba.extending import overload, overload_method

# Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
_FASTMATH = {"reassoc", "contract", "nsz", "arcp"}
# A function that allocates nothing can skip counting references to its arrays.
_LEAF = {"fastmath": _FASTMATH, "_nrt": False}
#: The options of overloads that inner loops call.
INLINED = {**_LEAF, "error_model": "numpy", "forceinline": True}
#: The options of overloads that only steer.
GLUE = {"error_model": "numpy", "no_cfunc_wrapper": True}
#: And of those with loops over finite numbers.
FINITE = {**GLUE, "fastmath": True}


@cache
def _checksum(file: Path) -> int:
    return zlib.crc32(file.read_bytes())


@cache
def _kernel_files(package: str) -> frozenset[Path]:
    return frozenset(Path(__file__).with_name(package).rglob("numba_*.py"))


def _compile(function: Any, **options: Any) -> Any:
    # Numba's cache watches only the function's own file, but is filed under its name.
    # So the name carries what else is compiled in: the numba_*.py files of gw/ or vi/,
    # and the modules that it imports.
    sources = _kernel_files(function.__module__.split(".")[1]) | {
        Path(str(value.__file__))
        for value in function.__globals__.values()
        if isinstance(value, ModuleType) and value.__name__.startswith("solvers_pkg.")
    }
    function.__qualname__ = f"{function.__name__}_{sum(map(_checksum, sources)):x}"
    compiled = njit(error_model="numpy", nogil=True, no_cfunc_wrapper=True, **options)(
        function
    )
    # With no folder to write to, each process compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


Decorator = Callable[[Callable[..., Any]], Any]
kernel: Decorator = partial(_compile, fastmath=_FASTMATH)
leaf_kernel: Decorator = partial(_compile, **_LEAF)
# For inputs known to be finite: a running maximum vectorises only then.
finite_kernel: Decorator = partial(_compile, fastmath=True)
finite_leaf_kernel: Decorator = partial(_compile, fastmath=True, _nrt=False)

_COMPILED_TYPES: dict[type, Any] = {}


def compiled_class(
    options: dict[str, Any] = GLUE, /, **fields: Any
) -> Callable[[type], Any]:
    """Let kernels make instances of a plain class, and call its methods as they are written.

    `fields` gives the Numba type of each attribute, or its compiled class. A method is
    compiled only if a kernel calls it. Python goes on using the class itself.
    """

    def register(cls: Any) -> Any:
        # The cache finds a type again by its name in this module.
        name = f"{cls.__name__}Type"
        kind = globals()[name] = type(
            name, (types.StructRef,), {"__module__": __name__}
        )
        structref.register(kind)
        members = [(key, _COMPILED_TYPES.get(t, t)) for key, t in fields.items()]
        instance = _COMPILED_TYPES[cls] = kind(members)
        instance.name = name  # not the list of all fields, in every symbol
        for key, method in vars(cls).items():
            if callable(method):
                chooser = wraps(method)(lambda *_, method=method: method)
                attribute = "set_up" if key == "__init__" else key
                overload_method(kind, attribute, jit_options=options)(chooser)

        def construct(*arguments: Any) -> Any:
            self = structref.new(instance)
            self.set_up(*arguments)
            return self

        overload(cls, jit_options=GLUE, strict=False)(lambda *arguments: construct)
        return cls

    return register
