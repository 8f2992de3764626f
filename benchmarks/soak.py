"""Clients search a real server on loopback while images are added and a new model takes over.

python -m benchmarks.soak SET [--seconds 120] [--clients 8]

SET holds train/ and test/, each with a folder per class. It exits with 1 after any error, or if no search
was answered by the new model.
"""

import argparse
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

import requests

from benchmarks.product import Product
from benchmarks.web import MAKE_TOKEN, Client, serving

PATIENCE_SECONDS = 60
SAMPLES, UPLOADS = 12, 24


class Reply(NamedTuple):
    action: str
    outcome: str
    seconds: float
    version: int | None = None


class Soak:
    def __init__(self, url: str, token: str, photos: Sequence[Path], seconds: float) -> None:
        self.url, self.token, self.photos, self.seconds = url, token, photos, seconds
        self.over = threading.Event()
        self.replies: list[Reply] = []

    def post(self, client: Client, action: str, **options: Any) -> None:
        started, outcome, version = time.perf_counter(), "ok", None
        try:
            response = client.timed("POST", f"/collections/1/{action}", timeout=PATIENCE_SECONDS, **options)[
                1
            ]
            version = response.json().get("version")
        except requests.RequestException as error:
            outcome = type(error).__name__ if error.response is None else str(error.response.status_code)
        self.replies.append(Reply(action, outcome, time.perf_counter() - started, version))
        if outcome != "ok":
            self.over.wait(1)

    def search(self) -> None:
        client, photos = Client(self.url, self.token), cycle(self.photos)
        while not self.over.is_set():
            self.post(client, "search", files={"image": next(photos).read_bytes()})

    def upload(self) -> None:
        client = Client(self.url, self.token)
        for photo in self.photos[:UPLOADS]:
            if self.over.wait(self.seconds / UPLOADS):
                return
            label = {"class": photo.parent.name, "wait": 0}
            self.post(client, "images", data=label, files={"image": (photo.name, photo.read_bytes())})
            # By the next upload, the server may be closing this idle connection.
            client.session.close()

    def retrain(self) -> None:
        if not self.over.wait(self.seconds / SAMPLES):
            self.post(Client(self.url, self.token), "train", json={})

    def run(self, clients: int, memory: Callable[[], float]) -> list[float]:
        tasks = [self.upload, self.retrain, *[self.search] * clients]
        with ThreadPoolExecutor(len(tasks)) as pool:
            futures = [pool.submit(task) for task in tasks]
            try:
                samples = [memory() for _ in range(SAMPLES) if not self.over.wait(self.seconds / SAMPLES)]
            finally:
                self.over.set()
        for future in futures:
            future.result()
        return samples


def wait_until_ready(url: str) -> None:
    session = Client(url, "").session
    for _ in range(PATIENCE_SECONDS):
        if session.get(f"{url}/readyz", timeout=PATIENCE_SECONDS).ok:
            return
        time.sleep(1)
    sys.exit("The server did not become ready.")


def descendants(pid: int | str = "self") -> Iterator[Path]:
    with suppress(FileNotFoundError, ProcessLookupError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                yield Path("/proc", child)
                yield from descendants(child)


def web_megabytes() -> float:
    """What the web processes have allocated. Mapped model files are shared, and the kernel may drop them."""
    kilobytes = 0
    for process in descendants():
        with suppress(FileNotFoundError, ProcessLookupError):
            if "gunicorn" in (process / "cmdline").read_text():
                kilobytes += sum(map(int, re.findall(r"RssAnon:\s+(\d+)", (process / "status").read_text())))
    return kilobytes / 1024


def report(replies: Sequence[Reply], memory: Sequence[float]) -> bool:
    for (action, outcome), count in sorted(Counter(reply[:2] for reply in replies).items()):
        times = [1000 * reply.seconds for reply in replies if reply[:2] == (action, outcome)]
        slow = quantiles(times, n=100, method="inclusive")[-1] if count > 1 else times[0]
        print(
            f"{action:7} {outcome:4} {count:6,}   median {median(times):,.0f} ms, 99% within {slow:,.0f} ms"
        )
    versions = Counter(reply.version for reply in replies if reply.version)
    errors = sum(reply.outcome != "ok" for reply in replies)
    print("Searches by model version:", dict(versions))
    print("Memory of the web processes, in MB:", *(f"{sample:.0f}" for sample in memory))
    print(f"{errors} errors." + ("" if len(versions) > 1 else " The training did not end in time to switch."))
    return not errors and len(versions) > 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--clients", type=int, default=8)
    options = parser.parse_args()
    if not (photos := sorted(options.set.glob("test/*/*"))):
        parser.error("SET has no images in test/")
    with tempfile.TemporaryDirectory() as scratch:
        product = Product(Path(scratch))
        product.build(options.set / "train")
        token = product.run("shell", "-v0", "-c", MAKE_TOKEN)[0].strip()
        with serving(product) as url:
            wait_until_ready(url)
            soak = Soak(url, token, photos, options.seconds)
            memory = soak.run(options.clients, web_megabytes)
    sys.exit(not report(soak.replies, memory))


if __name__ == "__main__":
    main()
