"""What the commands that search share."""

from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from recognition.management.base import printable


def add_text_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--text", action="append", default=[], help="search by these words; each --text is a search"
    )
    parser.add_argument("--words", default="", help="compare the photos only with what these words find")


def require_photos_or_texts(options: dict[str, Any]) -> None:
    if options["text"] and (options["images"] or options["words"]):
        raise CommandError("Give either photos or --text. To narrow a photo's search by words, use --words.")
    if not options["text"] and not options["images"]:
        raise CommandError("Give one or more photos, or --text.")


def section(title: str, rows: list[tuple[float, str, str]]) -> list[str]:
    width = max((len(name) for _, name, _ in rows), default=0)
    lines = [printable(f"    {score:4.0%}  {name:{width}}  {note}".rstrip()) for score, name, note in rows]
    return [f"  {title}", *lines] if lines else []
