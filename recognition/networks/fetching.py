"""Downloads the weights that this machine lacks. Its processes learn how that is going from files."""

import fcntl
import logging
import threading
import time
import zlib
from collections.abc import Collection, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path

from recognition import networks
from recognition.vision import WEIGHTS, DownloadError, Weights, cache_folder, folder

FIRST_PAUSE, LONGEST_PAUSE = 60, 6 * 3600
POLL_SECONDS = 0.25
logger = logging.getLogger(__name__)


def start() -> None:
    """In the background, which no exit waits for. Call it after any fork."""
    if networks.wanted():
        threading.Thread(target=_retry_until_fetched, daemon=True).start()


def forget_failure() -> None:
    """The process that keeps trying then tries at once."""
    with suppress(OSError):
        _status_file("failure").unlink()


def follow(names: Collection[str], timeout: float = float("inf")) -> Iterator[int]:
    """Downloads them, or waits for the process that does, and yields the bytes so far.

    Raises `DownloadError` if that fails, or if the server has not answered within `timeout` seconds.
    """
    future, deadline = _in_background(names), time.monotonic() + timeout
    while not wait([future], POLL_SECONDS).done:
        if has_begun(names):
            deadline = float("inf")
        if time.monotonic() > deadline:
            raise DownloadError("The download server does not answer.")
        yield received(names)
    future.result()


def files(names: Collection[str]) -> list[Weights]:
    return [each for name, weights in WEIGHTS.items() if name in names for each in weights.files]


def has_begun(names: Collection[str]) -> bool:
    return any(_written_at(each.part) for each in files(names))


def size(names: Collection[str]) -> int:
    return sum(each.size for each in files(names))


def received(names: Collection[str]) -> int:
    return sum(each.size if each.find_file() else each.received() for each in files(names))


def failure() -> str:
    """Why the last attempt failed, unless bytes have arrived since."""
    failed_at = _written_at(_status_file("failure"))
    with suppress(OSError):
        if all(_written_at(weights.part) <= failed_at for weights in files(WEIGHTS)):
            return _status_file("failure").read_text(encoding="utf-8")
    return ""


def is_under_way() -> bool:
    return bool(networks.missing()) and not failure()


def _retry_until_fetched() -> None:
    if not networks.missing():
        return
    with _status_file("lock").open("a") as lock:
        # One process of the machine keeps trying. If it ends, the next takes over.
        fcntl.flock(lock, fcntl.LOCK_EX)
        forget_failure()
        pause = FIRST_PAUSE
        while names := networks.missing():
            try:
                _fetch(names)
            except DownloadError as error:
                level = logging.WARNING if pause == FIRST_PAUSE else logging.INFO
                logger.log(level, "No weights for %s. %s", networks.titles(networks.missing()), error)
                _wait_to_retry(pause)
                pause = min(2 * pause, LONGEST_PAUSE)


def _wait_to_retry(seconds: float) -> None:
    """Ends early once the failure is out of date: another process has got through, or an admin has asked."""
    # On a full disk, the failure cannot be recorded.
    is_recorded, end = bool(failure()), time.monotonic() + seconds
    while time.monotonic() < end and (failure() or not is_recorded):
        time.sleep(min(seconds, 2))


def _in_background(names: Collection[str]) -> Future[None]:
    """Not on an executor, whose threads would hold up the exit."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            _fetch(names)
            future.set_result(None)
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _fetch(names: Collection[str]) -> None:
    for weights in (weights for name, weights in WEIGHTS.items() if name in names):
        try:
            weights.download()
        except DownloadError as error:
            reason = f"{_wrong_copy(weights)}{error}"
            with suppress(OSError):
                _status_file("failure").write_text(reason, encoding="utf-8")
            raise DownloadError(reason) from error
        forget_failure()


def _wrong_copy(weights: Weights) -> str:
    lacking = (each for each in weights.files if not each.find_file())
    path = next((path for each in lacking for path in each.places() if _written_at(path)), None)
    return f"{path} is unreadable, or not the published file. " if path else ""


def _status_file(kind: str) -> Path:
    """Not beside the weights, whose folder may be read-only."""
    return cache_folder() / f"download-{zlib.crc32(bytes(folder())):08x}.{kind}"


def _written_at(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
