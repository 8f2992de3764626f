"""Times the other things that people wait for, on generated pictures: a small lot, and ten times more.

python -m benchmarks.waits SOURCE_FOLDER [--images 60]
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import distractors
from benchmarks.product import COLLECTION, Product
from benchmarks.web import Client, new_token, serving

PER_CLASS = 3


def labelled_zip(pictures: list[Path], folder: Path) -> Path:
    for number, picture in enumerate(pictures):
        (class_folder := folder / f"class {number // PER_CLASS}").mkdir(parents=True, exist_ok=True)
        shutil.copy(picture, class_folder)
    return Path(shutil.make_archive(str(folder), "zip", folder))


def waits(pictures: list[Path], novel: Path, scratch: Path) -> Iterator[tuple[str, float]]:
    product, archive = Product(scratch / "data"), labelled_zip(pictures, scratch / "photos")
    yield "import_images", product.run("import_images", COLLECTION, archive)[1].seconds
    yield "train", product.run("train", COLLECTION)[1].seconds
    yield "evaluate", product.run("evaluate", COLLECTION)[1].seconds
    yield "export", product.run("export", COLLECTION, scratch / "export.zip")[1].seconds
    yield "search, with start-up", product.run("search", COLLECTION, pictures[0])[1].seconds
    yield "help", product.run("help")[1].seconds
    token, zipped = new_token(product), {"files": ("photos.zip", archive.read_bytes())}
    with serving(product) as url:
        client, wait = Client(url, token), {"wait": 60}
        image = {"image": (novel.name, novel.read_bytes())}
        yield "API: add one searchable image", client.timed("POST", "/collections/1/images", files=image)[0]
        yield "API: batch search", client.timed("POST", "/collections/1/batches", files=zipped, data=wait)[0]
        client.timed("POST", "/collections", json={"name": "Second"})
        yield "API: upload", client.timed("POST", "/collections/2/imports", files=zipped, data=wait)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--images", type=int, default=60)
    options = parser.parse_args()
    sizes = options.images, 10 * options.images
    with tempfile.TemporaryDirectory() as scratch:
        *pictures, novel = distractors.generate(
            sorted(options.sources.rglob("*.jpg")), sizes[1] + 1, Path(scratch)
        )
        small, large = (dict(waits(pictures[:size], novel, Path(scratch) / f"of-{size}")) for size in sizes)
    print(f"{'images':<32}{sizes[0]:>8}{sizes[1]:>8}")
    for name, seconds in small.items():
        print(f"{name:<32}{seconds:>7.1f}s{large[name]:>7.1f}s")


if __name__ == "__main__":
    main()
