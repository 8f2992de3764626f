"""Reruns a paper's experiment on a set that has train/<class>/ and test/<class>/."""

import argparse
from collections import Counter
from pathlib import Path

from scratch import images_in, trained

SMALLEST_GROUP = 4


def trees(root: Path) -> str:
    train, test = images_in(root / "train"), images_in(root / "test")
    sizes = Counter([*train.values(), *test.values()])
    train, test = ({p: c for p, c in side.items() if sizes[c] >= SMALLEST_GROUP} for side in (train, test))
    with trained(f"{root.name} trees", train) as scratch:
        return scratch.run("evaluate", "--study", "trees", "--queries", scratch.lay_out("test", test))


def curves(root: Path) -> str:
    with trained(f"{root.name} curves", images_in(root / "train") | images_in(root / "test")) as scratch:
        return scratch.run("evaluate", "--study", "curves")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=["trees", "curves"])
    parser.add_argument("set", type=Path)
    options = parser.parse_args()
    print({"trees": trees, "curves": curves}[options.experiment](options.set), end="")
