"""Readies a serving process, so that no user waits for kernels to compile."""

import threading

from recognition.vision import runtime
from searchsite.machine import one_at_a_time


def start() -> None:
    """Call after any fork. The work goes on in the background while pages are already served."""
    runtime.prepare()
    threading.Thread(target=_warm_up, daemon=True).start()


def _warm_up() -> None:
    # On the very first start, one process compiles and the others then load its work.
    with one_at_a_time("kernels"):
        runtime.warm_up()
