"""Keeps a few child processes alive until it is told to stop."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
GRACE_SECONDS = 8
LONGEST_PAUSE_SECONDS = 30
PR_SET_PDEATHSIG = 1
logger = logging.getLogger(__name__)


@dataclass
class Child:
    name: str
    command: list[str]
    descriptors: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._due = self._pause = 0.0

    def keep_alive(self) -> None:
        """A child that keeps dying is restarted less and less often."""
        now = time.monotonic()
        if self.process and self.process.poll() is not None:
            logger.warning("The %s ended with status %s. Restarting it.", self.name, self.process.returncode)
            self.kill()
            lived_long = now - self._due > LONGEST_PAUSE_SECONDS
            self._pause = 0 if lived_long else min(2 * self._pause + 0.5, LONGEST_PAUSE_SECONDS)
            self._due = now + self._pause
        if self.process is None and now >= self._due:
            self._due = now
            # In a session of its own, it is spared the terminal's Ctrl-C and stopped in good order.
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,  # banners; the log is on stderr
                pass_fds=self.descriptors,
                start_new_session=True,
                preexec_fn=_stop_with_parent,
            )

    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def kill(self) -> None:
        """Takes its own children with it."""
        if self.process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None


def supervise(children: list[Child]) -> None:
    """Returns once a stop signal has come and all have ended. A second signal ends them at once."""
    signals: list[int] = []
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda received, _: signals.append(received))
    try:
        while not signals:
            for child in children:
                child.keep_alive()
            time.sleep(0.1)
        for child in children:
            if child.process:
                child.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        while len(signals) == 1 and time.monotonic() < deadline and any(map(Child.is_running, children)):
            time.sleep(0.05)
    finally:
        for child in children:
            child.kill()


def _stop_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
