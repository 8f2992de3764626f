"""A search's answer for a terminal."""

from pathlib import Path
from typing import Any

from recognition.management.base import printable


def as_table(path: Path, answer: dict[str, Any]) -> str:
    if "error" in answer:
        return f"{printable(path)}: {answer['error']}\n\n"
    classes = [(each["score"], each["name"], "") for each in answer["classes"]]
    images = [(each["score"], each["name"], each["class"] or "") for each in answer["images"]]
    regions = [
        (
            each["score"],
            each["class"] or "unlabelled",
            "({:.0f}, {:.0f}) to ({:.0f}, {:.0f})".format(*each["box"]),
        )
        for each in answer["regions"]
    ]
    lines = [
        f"{printable(path)}: {_verdict(answer)}",
        *_section("Classes", classes),
        *_section("Images", images),
        *_section("Regions", regions),
        *([f"  Stages: {', '.join(answer['stages'])}"] if answer["stages"] else []),
    ]
    return "\n".join(lines) + "\n\n"


def _verdict(answer: dict[str, Any]) -> str:
    if not answer["matched"]:
        return f"no match. {answer['message']}"
    return f"{printable(answer['match'] or answer['match_image']['name'])} ({answer['confidence']:.0%})"


def _section(title: str, rows: list[tuple[float, str, str]]) -> list[str]:
    width = max((len(name) for _, name, _ in rows), default=0)
    lines = [printable(f"    {score:4.0%}  {name:{width}}  {note}".rstrip()) for score, name, note in rows]
    return [f"  {title}", *lines] if lines else []
