import json
import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from pydantic import ValidationError
from tqdm import tqdm

from recognition.management.answer_table import as_table
from recognition.management.base import SiteCommand
from recognition.models import Collection
from recognition.pictures.decoding import UnreadableImage
from recognition.searching.recognizers import NotSearchable, current
from recognition.searching.search import search
from recognition.system.cores import cores, thread_pool
from recognition.vision import SCHEMES, SCORINGS, SearchOptions


class Command(SiteCommand):
    help = "Search a collection with one or more photos."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("collection", help="the collection's name")
        parser.add_argument("images", nargs="+", type=Path, metavar="image")
        parser.add_argument("--json", action="store_true", help="print one line of JSON for each image")
        parser.add_argument("--top", type=int, metavar="N", help="classes and images to list (default: 10)")
        parser.add_argument("--scheme", choices=SCHEMES, help="which trees to ask (default: cascade)")
        parser.add_argument("--scoring", choices=SCORINGS, help="how to score (default: the model's own)")

    def handle(self, *args: Any, **options: Any) -> None:
        collection, paths = self.get_collection(options["collection"]), options["images"]
        ask = partial(_answer, collection, _search_options(options))
        failed = False
        try:
            current(collection)
            with thread_pool(cores()) as pool:
                answers = pool.map(ask, paths)
                bar = tqdm(answers, total=len(paths), unit="photo", leave=False, disable=None)
                for path, answer in zip(paths, bar, strict=True):
                    failed |= "error" in answer
                    with tqdm.external_write_mode():
                        self.stdout.write(json.dumps(answer) if options["json"] else as_table(path, answer))
                        self.stdout.flush()
        except NotSearchable as error:
            raise CommandError(error) from error
        if failed:
            sys.exit(1)


def _search_options(options: dict[str, Any]) -> SearchOptions:
    try:
        return SearchOptions(
            **{key: options[key] for key in ("top", "scheme", "scoring") if options[key] is not None}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise CommandError(f"--{problem['loc'][0]}: {problem['msg']}.") from error


def _answer(collection: Collection, options: SearchOptions, path: Path) -> dict[str, Any]:
    try:
        return search(collection, path, options)
    except UnreadableImage as error:
        return {"error": str(error)}
