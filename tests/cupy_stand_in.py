"""A `cupy` made of NumPy, as strict as the real one about host and device.

Its arrays refuse implicit conversion and NumPy operands. It counts the waits for
the device and the bytes sent to it, and notes each name, keyword and fused function
used, to be checked against real CuPy. Where CuPy fails or wastes memory, it raises.
"""

import sys
from types import ModuleType, SimpleNamespace

import numpy as np
import scipy.sparse

# These return to the host, or have a result whose size the host must learn.
_WAITS = {
    "flatnonzero",
    "nonzero",
    "unique",
    "get",
    "tolist",
    "__float__",
    "__int__",
    "__bool__",
    "__index__",
}
_TAKE_HOST_DATA = {"asarray", "csr_matrix"}
_OPERATORS = [
    *(
        f"__{side}{name}__"
        for side in ("", "r", "i")
        for name in ("add", "sub", "mul", "truediv", "pow", "and", "or")
    ),
    *(
        f"__{name}__"
        for name in (
            "matmul",
            "rmatmul",
            "floordiv",
            "neg",
            "abs",
            "invert",
            "getitem",
            "setitem",
        )
    ),
    *(
        f"__{name}__"
        for name in (
            "lt",
            "le",
            "gt",
            "ge",
            "eq",
            "ne",
            "float",
            "int",
            "bool",
            "index",
        )
    ),
]
log = SimpleNamespace(waits=0, sent=0, used=set(), fused=set(), free_bytes=2**34)


def _unwrap(value, host_allowed=False):
    if isinstance(value, _OnDevice):
        return value.host
    if isinstance(value, list | tuple):
        return type(value)(_unwrap(item, host_allowed) for item in value)
    if (
        isinstance(value, np.ndarray) or scipy.sparse.issparse(value)
    ) and not host_allowed:
        raise TypeError("a host array met a device array")
    return value


def _wrap(value):
    if scipy.sparse.issparse(value):
        return (coo_matrix if value.format == "coo" else csr_matrix).around(value)
    if isinstance(value, np.ndarray | np.generic):
        return ndarray.around(np.asarray(value))
    return tuple(map(_wrap, value)) if isinstance(value, tuple) else value


def _refuse_traps(name, owner, arguments):
    first = owner if isinstance(owner, np.ndarray) or not arguments else arguments[0]
    if name == "cumsum" and first.ndim > 1 and not first.size:
        raise RuntimeError("an illegal memory access: the cumsum of no rows")
    if name == "vdot" and first.ndim > 1:
        raise MemoryError("CuPy's vdot forms the whole product")


def _fuse(function):
    if not function.__name__.isidentifier():
        raise RuntimeError(f"a kernel named {function.__name__} does not compile")

    def kernel(*arguments):
        kinds = tuple(
            (x.host.dtype.name, x.host.ndim)
            if isinstance(x, ndarray)
            else (type(x).__name__, None)
            for x in arguments
        )
        log.fused.add((f"{function.__module__}:{function.__name__}", kinds))
        return function(*arguments)

    return kernel


def _cublas_dot(x, y):
    if x.ndim != 1 or y.ndim != 1 or x.size != y.size or x.dtype != y.dtype:
        raise TypeError("cuBLAS takes two vectors of one size and dtype")
    return x @ y


def _call(path, function, arguments, keywords):
    name = path.rsplit(".", 1)[-1]
    log.used.add((path, tuple(sorted(keywords))))
    log.waits += name in _WAITS
    if name == "asarray" and isinstance(arguments[0], np.ndarray):
        log.sent += arguments[0].nbytes
    arguments = _unwrap(arguments, name in _TAKE_HOST_DATA)
    _refuse_traps(name, getattr(function, "__self__", None), arguments)
    result = function(
        *arguments, **{key: _unwrap(value) for key, value in keywords.items()}
    )
    return result if name == "get" else _wrap(result)


class _OnDevice:
    __array_ufunc__ = None

    @classmethod
    def around(cls, host):
        array = object.__new__(cls)
        array.__dict__["host"] = host
        return array

    def __array__(self, *arguments, **keywords):
        raise TypeError("implicit conversion to a NumPy array")

    def __len__(self):
        return len(self.host)

    def __getattr__(self, name):
        path = f"{self.__module__}.{type(self).__name__}.{name}"
        value = self.host.copy if name == "get" else getattr(self.host, name)
        if callable(value):
            return lambda *arguments, **keywords: _call(
                path, value, arguments, keywords
            )
        log.used.add((path, ()))
        return _wrap(value)

    def __setattr__(self, name, value):
        setattr(self.host, name, _unwrap(value))


def _operator(name):
    def method(self, *arguments):
        if not hasattr(self.host, name):
            return NotImplemented
        return self.__getattr__(name)(*arguments)

    return method


for _name in _OPERATORS:
    setattr(_OnDevice, _name, _operator(_name))


class ndarray(_OnDevice):
    __module__ = "cupy"


class csr_matrix(_OnDevice):
    __module__ = "cupyx.scipy.sparse"

    def __init__(self, *arguments, **keywords):
        made = _call(
            f"{self.__module__}.csr_matrix",
            scipy.sparse.csr_matrix,
            arguments,
            keywords,
        )
        self.__dict__["host"] = made.host


class coo_matrix(_OnDevice):
    __module__ = "cupyx.scipy.sparse"


class _Namespace:
    def __init__(self, path, target, **members):
        self.__dict__.update(members, _path=path, _target=target, __spec__=None)

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return _Namespace(f"{self._path}.{name}", getattr(self._target, name))

    def __call__(self, *arguments, **keywords):
        return _call(self._path, self._target, arguments, keywords)


def install(patch):
    """Put the stand-in in `sys.modules`, through a pytest monkeypatch."""
    host_only = SimpleNamespace(
        **vars(np),
        is_available=lambda: True,
        cublas=SimpleNamespace(dot=_cublas_dot),
        cuda=SimpleNamespace(
            runtime=SimpleNamespace(memGetInfo=lambda: (log.free_bytes, 0))
        ),
        get_default_memory_pool=lambda: SimpleNamespace(free_bytes=lambda: 0),
    )
    cupy = _Namespace("cupy", host_only, ndarray=ndarray, fuse=_fuse)
    sparse = _Namespace("cupyx.scipy.sparse", scipy.sparse, csr_matrix=csr_matrix)
    sparse.issparse = lambda value: isinstance(value, csr_matrix | coo_matrix)
    cupyx, middle = ModuleType("cupyx"), ModuleType("cupyx.scipy")
    cupyx.scipy, middle.sparse = middle, sparse
    for name, module in {
        "cupy": cupy,
        "cupy.cublas": cupy.cublas,
        "cupyx": cupyx,
        "cupyx.scipy": middle,
        "cupyx.scipy.sparse": sparse,
    }.items():
        patch.setitem(sys.modules, name, module)
    return cupy
