"""Times pages and bulk edits on generated rows: python -m benchmarks.pages [IMAGES] [CLASSES]."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import django
import numpy as np

TABS = ["", "upload/", "history/", "review/", "accuracy/", "training/", "jobs/", "settings/", "export/"]


def generate(images: int, classes: int) -> int:
    """Rows as large as real ones, with no files behind them. Returns the collection's id."""
    from recognition.models import Collection, Image, ImageClass
    from recognition.pictures.fingerprint import LAYOUT, VERSION

    collection, random = Collection.objects.create(name="Generated"), np.random.default_rng(0)
    kinds = ImageClass.objects.bulk_create(
        ImageClass(collection=collection, name=f"kind {number}") for number in range(classes)
    )
    Image.objects.bulk_create(
        Image(
            collection=collection,
            image_class=kinds[number % classes],
            name=f"{number}.jpg",
            path=f"shelf {number % 50}/{number}.jpg",
            content_hash=random.bytes(32).hex(),
            width=800,
            height=600,
            fingerprint=bytes([VERSION, 0, 0]) + random.bytes(LAYOUT.itemsize - 3),
        )
        for number in range(images)
    )
    return collection.pk


def measure(title: str, action: Callable[[], object]) -> None:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        started = time.process_time()
        action()
        print(f"{title:<28}{1000 * (time.process_time() - started):>8.0f} ms CPU{len(queries):>7} queries")


def run(images: int = 100_000, classes: int = 5000) -> None:
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    from recognition.models.curation import Change

    call_command("migrate", verbosity=0)
    root = f"/collections/{generate(images, classes)}"
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("admin"))

    def send(url: str, **form: object) -> None:
        response = client.post(url, form) if form else client.get(url)
        if response.status_code not in (200, 302):
            raise RuntimeError(f"{url} answered {response.status_code}")

    def undo() -> None:
        send(f"/changes/{Change.objects.values_list('pk', flat=True)[0]}/undo/", next="/")

    send(f"{root}/images/")
    measure("home", lambda: send("/"))
    for page in TABS:
        send(f"{root}/{page}")
        measure(page or "search/", partial(send, f"{root}/{page}"))
    measure("first page", lambda: send(f"{root}/images/"))
    measure("last page", lambda: send(f"{root}/images/?page={images}"))
    measure("one class", lambda: send(f"{root}/images/?class={classes // 2}"))
    measure("find a class", lambda: send(f"{root}/images/?find=499"))
    measure("find images", lambda: send(f"{root}/images/?q=4242"))
    measure("find images, with an accent", lambda: send(f"{root}/images/?q=é"))
    measure("open an image", lambda: send(f"/images/{images // 2}/?class="))
    measure(
        "relabel a page", lambda: send(f"{root}/images/edit/", action="relabel", name="a", image=range(1, 61))
    )
    measure("relabel all", lambda: send(f"{root}/images/edit/", action="relabel", name="b", all=images))
    measure("undo that", undo)
    measure("delete all", lambda: send(f"{root}/images/edit/", action="trash", all=images))
    measure("undo that", undo)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        os.environ.update(TREESIGHT_DATA=folder, DJANGO_SETTINGS_MODULE="searchsite.settings")
        django.setup()
        run(*map(int, sys.argv[1:]))
