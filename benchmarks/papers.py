"""Reruns a paper's experiment on a set that has train/<class>/ and test/<class>/.

python -m benchmarks.papers trees|curves SET
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.layouts import images_in, laid_out, trained
from benchmarks.product import COLLECTION

SMALLEST_GROUP = 4


def trees(root: Path) -> str:
    train, test = images_in(root / "train"), images_in(root / "test")
    sizes = Counter([*train.values(), *test.values()])
    train, test = ({p: c for p, c in side.items() if sizes[c] >= SMALLEST_GROUP} for side in (train, test))
    with trained(train) as product, laid_out(test) as queries:
        return product.run("evaluate", COLLECTION, "--study", "trees", "--queries", queries)[0]


def curves(root: Path) -> str:
    with trained(images_in(root / "train") | images_in(root / "test")) as product:
        return product.run("evaluate", COLLECTION, "--study", "curves")[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=["trees", "curves"])
    parser.add_argument("set", type=Path)
    options = parser.parse_args()
    print({"trees": trees, "curves": curves}[options.experiment](options.set), end="")
