"""Times building and searching on one set, for Treesight and its peers, in one run.

python -m benchmarks.speed SET [--no-colmap] [--every N] [--builds N] [--large-photos FOLDER]
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import mean, median

from PIL import Image, ImageOps

from benchmarks.contenders import Contender, race, treesight
from benchmarks.peers import SIDE, Colmap, dinov2, siglip
from benchmarks.product import Product, first_cores


def index_bytes(data: Path) -> int:
    files = (path for path in (data / "models").rglob("*") if path.is_file())
    return sum(path.stat().st_size for path in files if "vocabulary" not in path.parts)


def large_photos(product: Contender, folder: Path, scratch: Path) -> None:
    for path in sorted(folder.iterdir()):
        image = ImageOps.exif_transpose(Image.open(path))
        megapixels = image.width * image.height / 1e6
        image.thumbnail((SIDE, SIDE))
        image.save(scratch / path.name, quality=90)
        turns = [[product.ask(query)[0] for query in (path, scratch / path.name)] for _ in range(30)]
        large, small = (1000 * mean(seconds) for seconds in zip(*turns, strict=True))
        print(f"{megapixels:.0f} MP photo: {large:.0f} ms, {large / small:.2f}× its {SIDE} px copy")


def time_builds(train: Path, data: Path, times: int) -> float:
    """One core and two take turns. Returns the median on one, and leaves the last build in `data`."""
    seconds: dict[int, list[float]] = {1: [], 2: []}
    for count in [1, 2] * times:
        shutil.rmtree(data, ignore_errors=True)
        seconds[count].append(Product(data, first_cores(count)).build(train).seconds)
    one, two = map(median, seconds.values())
    each = ", ".join(f"{slow / quick:.2f}" for slow, quick in zip(*seconds.values(), strict=True))
    print(f"Import and train: {one:.1f} s on one core, {two:.1f} s on two ({one / two:.2f}×; each: {each})")
    return one


def compare(options: argparse.Namespace, scratch: Path) -> None:
    train, data = options.set / "train", scratch / "default"
    images, queries = sorted(train.glob("*/*")), sorted(options.set.glob("test/*/*"))[:: options.every]
    if options.builds:
        one_core = time_builds(train, data, options.builds)
    else:
        Product(data).build(train)
    print(f"Index: {index_bytes(data) / len(images) / 1000:.1f} KB an image, vocabularies aside")
    contenders = {
        "Treesight": Contender(treesight, data),
        "DINOv2-small": Contender(dinov2, images),
        "SigLIP 2": Contender(siglip, images),
    }
    if options.colmap:
        contenders["COLMAP"] = Contender(Colmap, images)
    for name, peer in list(contenders.items())[1:]:
        beside = f" ({peer.build_seconds / one_core:.2f}× Treesight's time)" if options.builds else ""
        print(f"{name} builds in {peer.build_seconds:.1f} s{beside}")
    Product(scratch / "plain", learned=False).build(train)
    contenders["Treesight without networks"] = Contender(treesight, scratch / "plain")
    results = race(contenders, queries)
    for name, result in results.items():
        ratios = ", ".join(
            f"{result.milliseconds / results[other].milliseconds:.2f}× {other}'s time"
            for other in ("Treesight", "SigLIP 2")
            if other != name
        )
        accuracy = f", top-1 {result.top1(queries):.3f}" if any(result.answers) else ""
        print(f"{name} searches in {result.milliseconds:.1f} ms ({ratios}){accuracy}")
    if options.large_photos:
        large_photos(contenders["Treesight"], options.large_photos, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path, help="a folder with train/<class>/ and test/<class>/")
    parser.add_argument("--colmap", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--every", type=int, default=1, help="search with only every Nth test image")
    parser.add_argument("--builds", type=int, default=1, help="time this many on one core and on two")
    parser.add_argument("--large-photos", type=Path, help="time these beside their small copies")
    with tempfile.TemporaryDirectory() as scratch:
        compare(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
