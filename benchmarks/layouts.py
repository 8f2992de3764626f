"""A collection made for one experiment, from some of a set's images under labels of our choosing."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmarks.product import Product


def images_in(folder: Path) -> dict[Path, str]:
    return {path: path.parent.name for path in sorted(folder.glob("*/*"))}


def name_of(path: Path) -> str:
    """With its true class, so that names stay apart under any labels."""
    return f"{path.parent.name}-{path.name}"


@contextmanager
def laid_out(labels: Mapping[Path, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for path, label in labels.items():
            Path(folder, label).mkdir(exist_ok=True)
            shutil.copyfile(path, Path(folder, label, name_of(path)))
        yield Path(folder)


@contextmanager
def trained(labels: Mapping[Path, str]) -> Iterator[Product]:
    with tempfile.TemporaryDirectory() as data, laid_out(labels) as images:
        product = Product(Path(data))
        product.build(images)
        yield product
