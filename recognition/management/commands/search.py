import json
import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from pydantic import ValidationError
from tqdm import tqdm

from recognition.management.base import SiteCommand, printable
from recognition.management.searches import add_text_arguments, require_photos_or_texts, section
from recognition.models import Collection
from recognition.models.results import Count, SearchResult
from recognition.pictures.decoding import UnreadableImage
from recognition.searching import counts
from recognition.searching.filters import Criteria
from recognition.searching.recognizers import NotSearchable, current
from recognition.searching.search import search
from recognition.searching.text_search import search_by_words
from recognition.system.cores import cores, thread_pool
from recognition.vision import SCHEMES, SCORINGS, SearchOptions

BOX = "({:.0f}, {:.0f}) to ({:.0f}, {:.0f})"


class Command(SiteCommand):
    help = "Search a collection with photos or by words."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("collection", help="the collection's name")
        parser.add_argument("images", nargs="*", type=Path, metavar="image")
        add_text_arguments(parser)
        parser.add_argument(
            "--filter", action="append", default=[], help="such as 'Price<=5'; may be repeated"
        )
        parser.add_argument("--sort", metavar="FIELD", help="for --text; --sort=-FIELD reverses")
        parser.add_argument("--json", action="store_true", help="print one line of JSON for each search")
        parser.add_argument("--counts", type=Path, metavar="FILE", help="write the counts to a CSV file")
        parser.add_argument("--top", type=int, metavar="N", help="classes and images to list (default: 10)")
        parser.add_argument("--scheme", choices=SCHEMES, help="which trees to ask (default: cascade)")
        parser.add_argument("--scoring", choices=SCORINGS, help="how to score (default: the model's own)")

    def handle(self, *args: Any, **options: Any) -> None:
        collection, paths = self.get_collection(options["collection"]), options["images"]
        require_photos_or_texts(options)
        if options["text"]:
            self._by_words(collection, options)
            return
        if options["sort"]:
            raise CommandError("--sort goes with --text. A photo's results are listed best first.")
        criteria = Criteria.of(options["words"], options["filter"])
        ask = partial(_search, collection, _search_options(options), criteria)
        show, failed = _as_json if options["json"] else _as_table, False
        counted: list[tuple[str, list[Count]]] = []
        # `--counts *.jpg` would otherwise overwrite the first photo.
        if (table := options["counts"]) and (table.suffix.lower() != ".csv" or not table.parent.is_dir()):
            raise CommandError("--counts: give a name that ends in .csv, in a folder that exists.")
        try:
            current(collection)
            with thread_pool(cores()) as pool:
                bar = tqdm(pool.map(ask, paths), total=len(paths), unit="photo", leave=False, disable=None)
                for path, result in zip(paths, bar, strict=True):
                    failed |= isinstance(result, UnreadableImage)
                    if isinstance(result, SearchResult):
                        counted.append((printable(path), result.counts))
                    with tqdm.external_write_mode():
                        self.stdout.write(show(path, result))
                        self.stdout.flush()
        except NotSearchable as error:
            raise CommandError(error) from error
        if table:
            _write_counts(table, counted)
        if failed:
            sys.exit(1)

    def _by_words(self, collection: Collection, options: dict[str, Any]) -> None:
        if given := [name for name in ("counts", "scheme", "scoring") if options[name]]:
            raise CommandError(f"--{given[0]} goes with photos, not with --text.")
        top = _search_options(options).top
        for criteria in [Criteria.of(text, options["filter"]) for text in options["text"]]:
            result = search_by_words(collection, criteria, top, options["sort"] or "")
            self.stdout.write(json.dumps(result.as_json()) if options["json"] else _as_list(criteria, result))


def _write_counts(path: Path, counted: list[tuple[str, list[Count]]]) -> None:
    try:
        path.write_bytes(counts.csv_of(counted))
    except OSError as error:
        raise CommandError(f"--counts: {printable(path)} cannot be written: {error.strerror}.") from error


def _search_options(options: dict[str, Any]) -> SearchOptions:
    try:
        return SearchOptions(
            **{key: options[key] for key in ("top", "scheme", "scoring") if options[key] is not None}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise CommandError(f"--{problem['loc'][0]}: {problem['msg']}.") from error


def _search(
    collection: Collection, options: SearchOptions, criteria: Criteria, path: Path
) -> SearchResult | UnreadableImage:
    try:
        return search(collection, path, options, criteria=criteria)
    except UnreadableImage as error:
        return error


def _as_json(path: Path, result: SearchResult | UnreadableImage) -> str:
    return json.dumps(result.as_json() if isinstance(result, SearchResult) else {"error": str(result)})


def _as_table(path: Path, result: SearchResult | UnreadableImage) -> str:
    if not isinstance(result, SearchResult):
        return f"{printable(path)}: {result}\n\n"
    regions = [
        (
            each.score,
            each.class_name or "unlabelled",
            BOX.format(*each.box),
        )
        for each in result.regions
    ]
    sure = "by its barcode" if result.decided_by == "barcode" else f"{result.confidence:.0%}"
    match = f"{printable(result.match_name)} ({sure})"
    lines = [
        f"{printable(path)}: {match if result.matched else f'no match. {result.message}'}",
        *_rankings(result),
        *section("Regions", regions),
        *(["  Counts"] if len(regions) > 1 else []),
        *(printable(f"    {each.count:4}  {each.name}") for each in result.counts if len(regions) > 1),
        *(printable(f"  Barcode: {each.text} ({each.format})") for each in result.barcodes),
        *([f"  Stages: {', '.join(result.stages)}"] if result.stages else []),
    ]
    return "\n".join(lines) + "\n\n"


def _as_list(criteria: Criteria, result: SearchResult) -> str:
    lines = [f"“{printable(criteria.text)}”", *(_rankings(result) or ["  Nothing fits."])]
    return "\n".join(lines) + "\n\n"


def _rankings(result: SearchResult) -> list[str]:
    return [
        *section("Classes", [(each.score, each.name, "") for each in result.classes]),
        *section("Images", [(each.score, each.name, each.class_name or "") for each in result.images]),
    ]
