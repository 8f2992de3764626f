"""An import's account and questions, as text for a terminal."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from recognition.importing import summary
from recognition.models import FileOutcome, Import
from recognition.sources.options import ImportQuestion
from recognition.sources.plan import Plan
from recognition.spreadsheets import as_csv

SHOWN = 20


def headline(import_: Import) -> str:
    counts = {FileOutcome.ADDED.value: 0} | summary(import_)
    parts = (f"{count:,} {FileOutcome(outcome).label.lower()}" for outcome, count in counts.items())
    return f"Imported into “{import_.collection}”: {', '.join(parts)}."


def details(import_: Import, outcome: str) -> Iterator[str]:
    files = import_.files.filter(outcome=outcome).exclude(reason="")
    for file in files[:SHOWN]:
        yield f"{file.get_outcome_display()}: {file.path}: {file.reason}"
    if (more := files.count() - SHOWN) > 0:
        yield f"… and {more:,} more. --account FILE lists them all."


def choices(question: ImportQuestion) -> Iterator[str]:
    flag = "--" + question.option.replace("_", "-")
    for choice in question.choices:
        example = f": {choice.example}" if choice.example else ""
        yield f"  {flag} {shlex.quote(choice.value)}  {choice.label}{example}"


def preview(plan: Plan) -> Iterator[str]:
    for entry in plan.entries:
        boxes = [f"{box.label} {[round(value, 3) for value in box.corners]}" for box in entry.boxes]
        facts = {"group": entry.group, "test set": entry.test and "yes", "boxes": "; ".join(boxes)}
        facts |= entry.extra
        told = "".join(f"  {name}: {value}" for name, value in facts.items() if value)
        yield f"{entry.file.path} → {entry.label or '(no class)'}{told}"
    for remark in plan.remarks:
        yield f"{FileOutcome(remark.outcome).label}: {remark.path}: {remark.reason}"


def write_account(import_: Import, path: Path) -> None:
    rows = import_.files.values_list("path", "outcome", "label", "reason")
    path.write_bytes(as_csv([("file", "outcome", "class", "reason"), *rows]))
