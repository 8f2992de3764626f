"""Times a real server: searches through the API beside the bare call, and first searches beside warm ones.

python -m benchmarks.web SET
"""

import argparse
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

import requests

from benchmarks.contenders import Contender, treesight
from benchmarks.product import COLLECTION, Product

MAKE_TOKEN = """
from django.contrib.auth.models import User
from recognition.teams import tokens
print(tokens.create(User.objects.create_superuser("benchmark"), "benchmark"))
"""
SETTLE_SECONDS = 8


class Client:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.session = url, requests.Session()
        self.session.headers["Authorization"] = f"Bearer {token}"
        self.session.trust_env = False

    def timed(self, method: str, path: str, **options: object) -> tuple[float, requests.Response]:
        started = time.perf_counter()
        response = self.session.request(method, f"{self.url}/api/v1{path}", **options)  # type: ignore[arg-type]
        response.raise_for_status()
        return time.perf_counter() - started, response

    def search(self, query: Path) -> float:
        return self.timed("POST", "/collections/1/search", files={"image": query.read_bytes()})[0]

    def first_beside_warm(self, query: Path) -> float:
        return self.search(query) / median(self.search(query) for _ in range(9))


def new_token(product: Product) -> str:
    return product.run("shell", "-v0", "-c", MAKE_TOKEN)[0].strip()


@contextmanager
def serving(product: Product, *options: str) -> Iterator[str]:
    server = product.start("serve", "--port", 0, *options, stdout=subprocess.PIPE)
    try:
        assert server.stdout
        url = server.stdout.readline().split()[-1]
        time.sleep(SETTLE_SECONDS)
        yield url
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()


def rate(clients: Sequence[Client], queries: Sequence[Path]) -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(lambda client: [client.search(query) for query in queries], clients))
    return len(clients) * len(queries) / (time.perf_counter() - started)


def measure(product: Product, queries: Sequence[Path]) -> None:
    token = new_token(product)
    bare = Contender(treesight, product.data)
    bare.ask(queries[0])
    # With no workers, the report that each training queues does not run beside the searches.
    with serving(product, "--no-workers") as url:
        first, second = Client(url, token), Client(url, token)
        print(f"First search after a start: {first.first_beside_warm(queries[0]):.2f}× a warm one")
        direct, served = map(mean, zip(*((bare.ask(q)[0], first.search(q)) for q in queries), strict=True))
        print(f"Bare call {1000 * direct:.1f} ms, HTTP {1000 * served:.1f} ms ({served / direct - 1:+.0%})")
        one, two = rate([first], queries), rate([first, second], queries)
        print(f"One client {one:.1f} a second, two {two:.1f} ({two / one:.2f}×)")
        product.run("train", COLLECTION)
        print(f"First search after a new model: {first.first_beside_warm(queries[0]):.2f}× a warm one")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    folder = parser.parse_args().set
    with tempfile.TemporaryDirectory() as scratch:
        product = Product(Path(scratch))
        product.build(folder / "train")
        measure(product, sorted(folder.glob("test/*/*")))


if __name__ == "__main__":
    main()
