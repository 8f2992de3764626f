"""Counts a real server's descriptors and memory through many collections and retrains. It needs Linux.

python -m benchmarks.longevity [--collections 200] [--retrains 50] [--limit 256]

Each collection is trained on two generated pictures. Any failed search or training ends it with an error.
"""

import argparse
import re
import resource
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.product import Product
from benchmarks.web import Client, new_token, serving


def picture(seed: int) -> bytes:
    spots = np.random.default_rng(seed).integers(0, 256, (30, 40, 3), np.uint8)
    return cv2.imencode(".jpg", cv2.resize(spots, (320, 240), interpolation=cv2.INTER_CUBIC))[1].tobytes()


FILES = [("files", (f"{name}.jpg", picture(seed))) for seed, name in enumerate(["mug", "book"])]
FILES.append(("files", ("labels.csv", b"file,class\nmug.jpg,mug\nbook.jpg,book\n")))


def ask(client: Client, method: str, path: str, **options: object) -> Any:
    return client.timed(method, path, **options)[1].json()


def search_version(client: Client, collection: int, number: int) -> None:
    """Waits for that version, and searches with it."""
    while True:
        jobs = ask(client, "GET", "/jobs")["items"]
        assert not any(job["error"] for job in jobs), jobs
        versions = ask(client, "GET", f"/collections/{collection}/versions")["items"]
        if any(version["number"] == number for version in versions):
            break
        time.sleep(0.3)
    found = ask(client, "POST", f"/collections/{collection}/search", files={"image": picture(0)})
    assert (found["match"], found["version"]) == ("mug", number), found


def descendants(process: Path) -> list[Path]:
    lists = process.glob("task/*/children")
    children = [Path("/proc", pid) for each in lists for pid in each.read_text().split()]
    return [each for child in children for each in (child, *descendants(child))]


def report(moment: str) -> None:
    cells = []
    for process in descendants(Path("/proc/self")):
        command = (process / "cmdline").read_text().split("\0")
        is_web = "gunicorn" in command and not descendants(process)
        if is_web or "worker" in command:
            [kilobytes] = re.findall(r"VmRSS:\s*(\d+)", (process / "status").read_text())
            files = len(list((process / "fd").iterdir()))
            cells.append(f"{'web' if is_web else command[-2]} {files} files, {int(kilobytes) >> 10} MB")
    print(moment, *cells, sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"collections": 200, "retrains": 50, "limit": 256}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (options.limit, options.limit))
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder), learned=False)
        with serving(product, "--processes=1") as url:
            client = Client(url, new_token(product))
            for count in range(1, options.collections + 1):
                collection = ask(client, "POST", "/collections", json={"name": str(count)})["id"]
                ask(client, "POST", f"/collections/{collection}/imports", files=FILES)
                search_version(client, collection, 1)
                if count == 1 or count % 25 == 0:
                    report(f"{count} collections")
            for count in range(1, options.retrains + 1):
                ask(client, "POST", f"/collections/{collection}/train", json={})
                search_version(client, collection, count + 1)
                if count % 10 == 0:
                    report(f"{count} retrains")


if __name__ == "__main__":
    main()
