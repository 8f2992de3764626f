"""Checks whether a report made from SET/train alone foretells the results on SET/test and SET/unknown.

python -m benchmarks.reports SET
"""

import argparse
import json
import tempfile
from pathlib import Path

from scipy.stats import fisher_exact

from benchmarks.product import COLLECTION, Product


def answers(product: Product, photos: list[Path]) -> list[dict]:
    lines = product.run("search", COLLECTION, *photos, "--json")[0].splitlines() if photos else []
    return [json.loads(line) for line in lines]


def compared(name: str, figure: dict | None, hits: list[bool]) -> str:
    """The p-value is of both samples having one true rate. It ignores groups, so it errs low."""
    if not (figure and hits):
        return f"{name}: not measured"
    actual, reported = sum(hits) / len(hits), round(figure["value"] * figure["n"])
    table = [[reported, figure["n"] - reported], [sum(hits), len(hits) - sum(hits)]]
    return (
        "{name}: report {value:.3f} ({low:.3f} to {high:.3f}) on {n}; ".format(name=name, **figure)
        + f"new photos {actual:.3f} on {len(hits)}: "
        + f"{'inside' if figure['low'] <= actual <= figure['high'] else 'OUTSIDE'}, "
        + f"p = {fisher_exact(table).pvalue:.2f}"
    )


def main(root: Path) -> None:
    with tempfile.TemporaryDirectory() as data:
        product = Product(Path(data))
        product.run("import_images", COLLECTION, root / "train")
        training = product.run("train", COLLECTION)[1]
        output, measuring = product.run("evaluate", COLLECTION, "--json", "--short")
        known = sorted(root.glob("test/*/*"))
        firsts = [[each["name"] for each in answer["classes"][:1]] for answer in answers(product, known)]
        named = [answer["match"] is not None for answer in answers(product, sorted(root.glob("unknown/*")))]
    report = json.loads(output)
    figures = {row["figure"]: row for row in report["figures"]}
    right = [first == [photo.parent.name] for first, photo in zip(firsts, known, strict=True)]
    print(compared("top-1", figures.get("top1"), right))
    print(compared("false matches", figures.get("simulated_false_match"), named))
    print(f"CPU: training {training.cpu_seconds:.0f} s, report {measuring.cpu_seconds:.0f} s")
    print(*report["caveats"], sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    main(parser.parse_args().set)
