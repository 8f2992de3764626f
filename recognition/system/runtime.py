"""Process-wide settings that the vision code runs best under."""

import ctypes
import platform
import sys
from importlib import import_module

import cv2
from threadpoolctl import threadpool_limits

M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3
MEGABYTE = 1 << 20


def prepare() -> None:
    """Work is spread over pictures by the caller's threads, so each library keeps to one."""
    # Numba's first kernel imports a part of it. In a thread, that deadlocks with another importing the whole.
    import_module("scipy.linalg")
    cv2.setNumThreads(1)
    threadpool_limits(1)
    # A thread that only wants to start its next kernel would otherwise wait 5 ms for one that runs Python.
    sys.setswitchinterval(0.0003)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise SIFT's pyramid goes back to the system after each picture and is faulted in again.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 32 * MEGABYTE)
        mallopt(M_TRIM_THRESHOLD, 256 * MEGABYTE)
        mallopt(M_TOP_PAD, 64 * MEGABYTE)
