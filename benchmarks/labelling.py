"""Plays a user who labels SET/train through the API, starting from one label a class.

decisions: accepts or corrects the surest batch until every image has its true label.
curves: labels in the order "most useful next", and at random. Accuracy is that of the suggestions for
SET/test, whose images lie unlabelled in the collection and are never labelled.

python -m benchmarks.labelling SET
"""

import argparse
import random
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks.product import COLLECTION, Product
from benchmarks.web import Client, new_token, serving

ROUNDS = 8
# The curves end when about this share of the training images has been labelled.
LABELLED_SHARE = 0.4


class User:
    def __init__(self, client: Client) -> None:
        self.client, self.waits = client, list[float]()
        images = self.listed("/images")
        # The product takes nothing from these paths, which end in side/class/file.
        paths = {image["id"]: Path(image["path"]).parts for image in images}
        self.truth = {pk: parts[-2] for pk, parts in paths.items()}
        self.tests = {pk for pk, parts in paths.items() if parts[-3] == "apart"}
        self.pool = sorted(self.truth.keys() - self.tests)

    def post(self, path: str, **body: object) -> None:
        self.client.timed("POST", f"/collections/1{path}", json=body)

    def listed(self, path: str) -> list[dict[str, Any]]:
        items: list[dict[str, Any]] = []
        while True:
            query = {"limit": 1000, "offset": len(items)}
            page = self.client.timed("GET", f"/collections/1{path}", params=query)[1].json()
            items += page["items"]
            if not page["next"]:
                return items

    def label(self, image_ids: Iterable[int]) -> None:
        self.post(
            "/labelling/decisions", labels=[{"image_id": pk, "class": self.truth[pk]} for pk in image_ids]
        )

    def start_over(self, rng: random.Random) -> set[int]:
        """Leaves one random image of each class labelled, and returns those."""
        if labelled := [image["id"] for image in self.listed("/images") if image["class"]]:
            self.post("/images/relabel", image_ids=labelled, **{"class": None})
        members = defaultdict(list)
        for pk in self.pool:
            members[self.truth[pk]].append(pk)
        first = {rng.choice(members[name]) for name in sorted(members)}
        self.label(first)
        return first

    def decisions(self, rng: random.Random) -> tuple[int, int]:
        """Batches accepted, and corrections."""
        self.start_over(rng)
        accepted = corrected = 0
        while True:
            seconds, response = self.client.timed("GET", "/collections/1/labelling/by-class?limit=1")
            self.waits.append(seconds)
            if not (batches := response.json()["items"]):
                break
            ids = [each["image_id"] for each in batches[0]["images"]]
            wrong = sum(self.truth[pk] != batches[0]["class"]["name"] for pk in ids)
            accepted, corrected = accepted + (wrong < len(ids)), corrected + wrong
            self.label(ids)
        assert all(image["class"] == self.truth[image["id"]] for image in self.listed("/images"))
        return accepted, corrected

    def accuracy(self) -> float:
        suggested = {each["image_id"]: each["choices"] for each in self.listed("/labelling/suggestions")}
        return mean(suggested[pk][0]["name"] == self.truth[pk] for pk in self.tests)

    def curve(self, rng: random.Random, step: int, most_useful: bool) -> list[float]:
        left = sorted(set(self.pool) - self.start_over(rng))
        rng.shuffle(left)
        curve = [self.accuracy()]
        for _ in range(ROUNDS):
            chosen = left[:step]
            if most_useful:
                query = {"limit": step, "skip": sorted(self.tests)}
                page = self.client.timed("GET", "/collections/1/labelling/most-useful", params=query)[
                    1
                ].json()
                chosen = [each["image_id"] for each in page["items"]]
            self.label(chosen)
            left = [pk for pk in left if pk not in chosen]
            curve.append(self.accuracy())
        return curve


def measure(user: User, seeds: int) -> None:
    classes = len({user.truth[pk] for pk in user.pool})
    step = max(1, round((LABELLED_SHARE * len(user.pool) - classes) / ROUNDS))
    print(f"{'labels':<12}", *(f"{classes + step * each:5}" for each in range(ROUNDS + 1)))
    for title, most_useful in {"most useful": True, "random": False}.items():
        curves = [user.curve(random.Random(seed), step, most_useful) for seed in range(seeds)]
        print(f"{title:<12}", *(f"{mean(each):.3f}" for each in zip(*curves, strict=True)), flush=True)
    user.post("/images/trash", image_ids=sorted(user.tests))
    for seed in range(seeds):
        accepted, corrected = user.decisions(random.Random(seed))
        total, images = accepted + corrected, len(user.pool)
        print(f"{accepted} batches + {corrected} corrections = {total}, {total / images:.1%} of {images}")
    print(f"Wait for new suggestions: median {median(user.waits):.2f} s, longest {max(user.waits):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--seeds", type=int, default=5, help="how many choices of first labels to try")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as images:
        # Under their own names, the folders would be taken for a collection and its test set.
        for side, folder in {"train": "pool", "test": "apart"}.items():
            shutil.copytree(options.set / side, Path(images, folder), ignore=shutil.ignore_patterns("*.csv"))
        product = Product(Path(data))
        product.run("import_images", COLLECTION, images, "--layout", "none")
        product.run("train", COLLECTION)
        token = new_token(product)
        # With no workers, nothing is retrained meanwhile.
        with serving(product, "--no-workers") as url:
            measure(User(Client(url, token)), options.seeds)


if __name__ == "__main__":
    main()
