"""Trains on a set among more and more distractors, each a class of its own, and searches each time.

    python -m benchmarks.scale SET --sources FOLDER… --work FOLDER [--sizes 1000 10000 100000]

Run it again to go on: pictures, features and finished sizes are kept in the work folder.
"""

import argparse
import json
import shutil
from dataclasses import asdict
from pathlib import Path

from benchmarks import distractors
from benchmarks.contenders import Contender, race, treesight
from benchmarks.product import COLLECTION, Cost, Product

BYTES_AN_IMAGE = 300_000


def build(folder: Path, images: Path, sources: list[Path], size: int) -> Cost:
    record = folder / "training.json"
    if not record.exists():
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "data").exists() and shutil.disk_usage(folder).free < size * BYTES_AN_IMAGE:
            raise SystemExit(f"{size:,} images need {size * BYTES_AN_IMAGE / 1e9:.0f} GB of free disk.")
        product = Product(folder / "data")
        distractors.generate(sources, size - len(list(images.glob("*/*"))), folder / "distractors")
        product.run("import_images", COLLECTION, images)
        product.run("import_images", COLLECTION, folder / "distractors", "--layout", "names")
        record.write_text(json.dumps(asdict(product.run("train", COLLECTION)[1])))
    return Cost(**json.loads(record.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--sources", type=Path, nargs="+", required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    options = parser.parse_args()
    sources = sorted(path for folder in options.sources for path in folder.rglob("*.jpg"))
    costs = {
        size: build(options.work / str(size), options.set / "train", sources, size) for size in options.sizes
    }
    queries = sorted(options.set.glob("test/*/*"))
    results = race(
        {str(size): Contender(treesight, options.work / str(size) / "data") for size in costs}, queries
    )
    for (size, cost), result in zip(costs.items(), results.values(), strict=True):
        print(
            f"{size:,} images: training {cost.seconds:.0f} s ({cost.cpu_seconds:.0f} s of CPU), "
            f"peak {cost.peak_bytes / 1e9:.2f} GB; "
            f"search {result.milliseconds:.1f} ms, top-1 {result.top1(queries):.3f}"
        )


if __name__ == "__main__":
    main()
