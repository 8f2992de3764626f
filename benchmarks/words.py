"""Times searches by words among 100,000 generated images, and ten collections against one.

    python -m benchmarks.words DATA COLLECTION PHOTO… [--images 100000]

DATA is a data folder with two or more collections that were trained with the networks. A copy of it is used.
The photos show things of COLLECTION. The other collections are repeated to make ten.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import django
import numpy as np

from benchmarks.pages import generate

FIELDS = {"Name": "text", "Brand": "text", "Price": "money", "Place": "text", "Year": "number"}
THINGS = ["milk", "a boat", "red apple", "a dog on a beach", "bottle", "tall tree", "cheese"]


def add_fields(collection: Any) -> None:
    """Three fields on each class, and two on each image."""
    from recognition.models import FieldValue

    random = np.random.default_rng(0)
    name, brand, price, place, year = (
        collection.fields.create(name=name, type=kind, is_title=name == "Name")
        for name, kind in FIELDS.items()
    )
    values = []
    for pk in collection.classes.values_list("pk", flat=True):
        amount = int(random.integers(1, 500))
        values += [
            FieldValue(field=name, image_class_id=pk, text=f"{THINGS[pk % len(THINGS)]} number {pk}"),
            FieldValue(field=brand, image_class_id=pk, text=f"brand{pk % 40}"),
            FieldValue(field=price, image_class_id=pk, text=str(amount), number=amount),
        ]
    for pk in collection.images.values_list("pk", flat=True):
        when = int(random.integers(1850, 2000))
        values += [
            FieldValue(field=place, image_id=pk, text=f"town{random.integers(300)}"),
            FieldValue(field=year, image_id=pk, text=str(when), number=when),
        ]
    FieldValue.objects.bulk_create(values)


def with_generated_vectors(real: Any, collection: Any) -> Any:
    """The real recognizer, over noisy copies of its own SigLIP 2 vectors. It can search by words only."""
    from recognition.vision.retrieval.index_view import IndexView
    from recognition.vision.retrieval.segment import Segment
    from recognition.vision.retrieval.vectors import Vectors

    classes, random = dict(collection.images.values_list("pk", "image_class")), np.random.default_rng(0)
    segment = real.index_view.segments[0]
    copies = random.choice(segment.indexes["siglip"].values, len(classes))
    vectors = Vectors(copies ^ random.integers(0, 2, copies.shape, np.uint8))
    generated = Segment(replace(segment.images, ids=np.array(list(classes))), {"siglip": vectors})
    return replace(real, index_view=IndexView.of([generated], classes))


def measure[T](title: str, action: Callable[[T], object], inputs: Iterable[T]) -> None:
    """The first input only warms up."""
    seconds = []
    for each in inputs:
        started = time.process_time()
        action(each)
        seconds.append(time.process_time() - started)
    print(f"{title:<44}{1000 * statistics.median(seconds[1:]):>7.0f} ms CPU (first: {1000 * seconds[0]:.0f})")


def run(name: str, photos: list[Path], images: int) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from recognition.models import Collection
    from recognition.searching import everywhere, recognizers
    from recognition.searching.filters import ANYTHING, Criteria
    from recognition.searching.search import search
    from recognition.system import database, runtime

    database.migrate_if_needed()
    runtime.prepare()
    one = Collection.objects.get(name=name)
    ten = [one, *islice(cycle(Collection.objects.exclude(pk=one.pk).exclude(active_version=None)), 9)]
    measure("photo, one collection", lambda photo: search(one, photo), photos)
    measure("photo, ten collections", lambda photo: everywhere.by_photo(ten, photo, ANYTHING, 6), photos)
    # Each text is new, so that the text tower runs every time.
    texts = [Criteria.of(text) for text in (*THINGS, *map(str.title, THINGS))]
    measure("words, one", partial(everywhere.by_words, [one], top=6), texts[: len(THINGS)])
    measure("words, ten", partial(everywhere.by_words, ten, top=6), texts[len(THINGS) :])
    if not images:
        return

    large = Collection.objects.get(pk=generate(images, images // 20))
    add_fields(large)
    current = recognizers.current(one)
    current = replace(current, recognizer=with_generated_vectors(current.recognizer, large))
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("benchmark"))

    def page(query: dict[str, Any]) -> None:
        if not client.get(f"/collections/{large.pk}/find/", query).text.count('class="tile"'):
            raise RuntimeError(f"{query} found nothing.")

    filters = [{"filter": [f"Brand=brand{n}", f"Brand=brand{n + 9}", "Year>=1900"]} for n in range(6)]
    cases: dict[str, list[dict[str, Any]]] = {
        "everything, with facets": [{"page": n} for n in range(1, 6)],
        "words": [{"q": text.upper()} for text in THINGS],
        "words that every image has": [{"q": f"shelf {n} jpg"} for n in range(6)],
        "filtered and sorted": [{**each, "sort": "-Price"} for each in filters],
        "words, filtered and sorted": [
            {**each, "q": f"milk{'!' * n}", "sort": "title"} for n, each in enumerate(filters)
        ],
    }
    with patch.object(recognizers, "current", lambda _: current):
        for title, queries in cases.items():
            measure(f"{images:,} images: {title}", page, queries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("collection")
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--images", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(options.data, folder, dirs_exist_ok=True)
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        os.environ.update(TREESIGHT_DATA=folder, DJANGO_SETTINGS_MODULE="searchsite.settings")
        django.setup()
        run(options.collection, options.photos, options.images)


if __name__ == "__main__":
    main()
