"""How hot loops are compiled and spread over cores. Importing this imports numba."""

import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from numbers import Number
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

# Python deadlocks if one thread imports a package while another imports a module inside it, as
# numba does with scipy.linalg on its first call. So what threads need is imported before that.
import scipy.sparse.csgraph
import scipy.special  # noqa: F401
from numba import types
from numba.core import event
from numba.core.dispatcher import Dispatcher
from numba.extending import _Intrinsic, intrinsic

from .checks import whole_number
from .progress import log

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

INNER = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


class _FirstRun(event.Listener):  # type: ignore[misc]
    """Logs once that kernels are being compiled, which makes a first run slow."""

    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].__module__.startswith("overlace."):
            self.said = True
            log.info("Compiling for this machine; later runs skip this.")

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _FirstRun())


@cache
def _checksum(module: str) -> int:
    """A checksum of all that compiling takes from a module.

    That is its source, the constants and named tuples that it imports and, in turn, the modules
    of the compiled functions that it imports.
    """
    names = vars(sys.modules[module])
    parts: list[Any] = [Path(names["__file__"]).read_bytes()]
    for name, value in names.items():
        if isinstance(value, Dispatcher | _Intrinsic) and value.__module__ != module:
            parts.append(_checksum(value.__module__))
        elif isinstance(value, type) and hasattr(value, "_fields"):
            parts.append((value.__module__, value._fields))
        elif name.isupper() and isinstance(value, Number | np.ndarray):
            parts.append(np.asarray(value).tolist())
    return zlib.crc32(repr(parts).encode())


@cache
def _warn_of_no_cache() -> None:
    log.warning(
        "No folder for compiled code can be written, so each run compiles again. "
        "Set NUMBA_CACHE_DIR."
    )


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk, and releases the GIL.

    Import by name whatever it uses (`from .bits import flip`), so that the cache sees a change.
    """
    # numba notices changes to the kernel's own file only, but it files the cache under this name.
    function.__qualname__ += f"_{_checksum(function.__module__) ^ _checksum(__name__):x}"
    compiled = numba.njit(error_model="numpy", nogil=True, no_cfunc_wrapper=True)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        _warn_of_no_cache()
    return cast(Function, compiled)


def awaits_compiling(compiled: Any) -> bool:
    """Whether a kernel has a cache on disk, and is not in it yet."""
    folder, files = compiled.stats.cache_path, f"*.{compiled.py_func.__qualname__}-*"
    return bool(folder) and not any(Path(folder).glob(files))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates and returns no array.

    It gets no Python wrapper, which shortens compiling, and does not count references, which
    would otherwise cost two atomic operations for every array that it is passed.
    """
    return cast(Function, numba.njit(**INNER)(function))


def inlined(function: Function) -> Function:
    """As `inner`, for a small function that must leave no call in a hot loop."""
    return cast(Function, numba.njit(**INNER, forceinline=True)(function))


def _count_bits(_: Any, word: Any) -> Any:
    return types.int64(word), lambda _, builder, __, values: builder.ctpop(values[0])


def _lowest_bit(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(types.boolean, False))

    return types.int64(word), emit


#: Within kernels: the number of bits set in a 64-bit word.
count_bits: Callable[[Any], int] = intrinsic(_count_bits)
#: Within kernels: the place of the lowest bit set in a 64-bit word, or 64.
lowest_bit: Callable[[Any], int] = intrinsic(_lowest_bit)


def thread_count(threads: int | None) -> int:
    """The number of threads to use; None means one for each core that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, least=1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(
    work: Callable[[Item], Outcome], items: Iterable[Item], threads: int | None = None
) -> Iterator[Outcome]:
    """`map` on several threads. Ctrl-C waits only for the items that are under way."""
    with ThreadPoolExecutor(thread_count(threads)) as pool:
        yield from pool.map(work, items)
