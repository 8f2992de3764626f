"""Spoils the labels of SET/train, and shows what the accuracy report makes of that.

python -m benchmarks.wrong_labels shuffle|swap SET
"""

import argparse
import json
import random
from pathlib import Path

from benchmarks.layouts import images_in, name_of, trained
from benchmarks.product import COLLECTION

SWAPPED, LOOKED_AT = 10, 15


def shuffle(root: Path, rng: random.Random) -> str:
    labels = images_in(root / "train")
    shuffled = dict(zip(labels, rng.sample(list(labels.values()), len(labels)), strict=True))
    with trained(shuffled) as product:
        top1 = json.loads(product.run("evaluate", COLLECTION, "--json")[0])["figures"][0]
    return "top1 {value:.3f} ({low:.3f} to {high:.3f}) on {n} images; chance {chance:.3f}".format(**top1)


def swap(root: Path, rng: random.Random) -> str:
    labels = images_in(root / "train")
    classes, spoiled = sorted(set(labels.values())), rng.sample(list(labels), SWAPPED)
    labels |= {path: rng.choice([each for each in classes if each != labels[path]]) for path in spoiled}
    with trained(labels) as product:
        advice = json.loads(product.run("evaluate", COLLECTION, "--json", "--short")[0])["advice"]
    flagged = [Path(row["name"]).name for row in advice if row["kind"] == "mislabelled"]
    found = sum(name_of(path) in flagged[:LOOKED_AT] for path in spoiled)
    return f"{found} of {SWAPPED} among the first {LOOKED_AT} flagged; {len(flagged)} flagged in all"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("how", choices=["shuffle", "swap"])
    parser.add_argument("set", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print({"shuffle": shuffle, "swap": swap}[options.how](options.set, random.Random(options.seed)))
