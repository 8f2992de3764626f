import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from recognition.management.base import SiteCommand, printable
from recognition.management.searches import add_text_arguments, require_photos_or_texts, section
from recognition.models import Collection
from recognition.pictures.decoding import UnreadableImage
from recognition.searching import everywhere
from recognition.searching.filters import Criteria


class Command(SiteCommand):
    help = "Search every collection with photos or by words."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("images", nargs="*", type=Path, metavar="image")
        add_text_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print one line of JSON for each search")
        parser.add_argument(
            "--top", type=int, default=10, metavar="N", help="hits to list from each collection (default: 10)"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        require_photos_or_texts(options)
        if (top := options["top"]) < 1:
            raise CommandError("--top: give 1 or more.")
        answers, failed = (_by_words(Criteria.of(text), top) for text in options["text"]), False
        if options["images"]:
            answers = (_by_photo(path, Criteria.of(options["words"]), top) for path in options["images"])
        for answer, lines in answers:
            failed |= "error" in answer
            self.stdout.write(
                json.dumps(answer) if options["json"] else "\n".join(map(printable, lines)) + "\n\n"
            )
        if failed:
            sys.exit(1)


def _by_words(criteria: Criteria, top: int) -> tuple[dict[str, Any], list[str]]:
    results, lines = everywhere.by_words(Collection.objects.all(), criteria, top), []
    for found in results:
        lines += section(found.collection.name, [(each.score, each.title, each.name) for each in found.items])
    return {"results": [each.as_json() for each in results]}, [
        f"“{criteria.text}”",
        *(lines or ["  Nothing fits."]),
    ]


def _by_photo(path: Path, criteria: Criteria, top: int) -> tuple[dict[str, Any], list[str]]:
    try:
        found = everywhere.by_photo(Collection.objects.all(), path, criteria, top)
    except UnreadableImage as error:
        return {"error": str(error)}, [f"{path}: {error}"]
    matches = [
        (each.result.confidence, each.result.match_name, f"in {each.collection.name}")
        for each in found.results
        if each.result.matched
    ]
    skipped = [f"  Not ready to search: {each.name}" for each in found.skipped]
    return found.as_json(), [str(path), *(section("Matches", matches) or ["  No sure match."]), *skipped]
