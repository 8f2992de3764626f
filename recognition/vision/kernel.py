"""The one way that Numba kernels are compiled."""

import hashlib
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Serial and free of the GIL: Numba's own thread pool aborts when several threads call into it."""
    compiled: Any = numba.njit(**OPTIONS)(function)
    compiled._cache = _Cache(function)
    return cast(F, compiled)


class _Cache(FunctionCache):
    """Numba's own looks only at the kernel's file, though it compiles in constants and kernels of others."""

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        inputs = repr([OPTIONS, *_compiled_in(self._py_func, set())])
        return (*super()._index_key(sig, codegen), hashlib.sha256(inputs.encode()).hexdigest())


def _compiled_in(function: Any, seen: set[Any]) -> Iterator[object]:
    """A function's code, the constants that it reads, and the same of each kernel that it calls."""
    seen.add(function)
    yield function.__defaults__
    for code in _with_nested(function.__code__):
        yield code.co_code, code.co_names, [each for each in code.co_consts if not isinstance(each, CodeType)]
        values = [function.__globals__.get(name) for name in code.co_names]
        modules = [value for value in values if isinstance(value, ModuleType)]
        for value in values + [vars(module).get(name) for module in modules for name in code.co_names]:
            if is_jitted(value) and value.py_func not in seen:
                yield from _compiled_in(value.py_func, seen)
            elif isinstance(value, np.ndarray):
                yield value.dtype, value.shape, value.tobytes()
            elif isinstance(value, int | float | str | tuple | np.generic):
                yield value


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
