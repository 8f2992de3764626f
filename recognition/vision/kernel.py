"""The one way that Numba kernels are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numba


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Serial and free of the GIL: Numba's own thread pool aborts when several threads call into it."""
    return cast(F, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))
