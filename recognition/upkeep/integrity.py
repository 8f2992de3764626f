"""The integrity check of database, files and models. It is safe while the site runs."""

from dataclasses import dataclass, field
from pathlib import Path

from recognition.errors import UserError
from recognition.storage import deletion
from recognition.storage.deletion import holding_files
from recognition.upkeep import checks
from recognition.upkeep.archive import OnProgress, ignore_progress
from recognition.upkeep.checks import Finding


@dataclass
class CheckResult:
    remaining: list[Finding]
    repaired: list[Finding] = field(default_factory=list)


def check(quick: bool = False, on_progress: OnProgress = ignore_progress) -> list[Finding]:
    """Changes nothing. `on_progress` is told of each image."""
    if fatal := checks.unusable():
        return [fatal]
    with holding_files():
        return [
            *checks.of_database(),
            *checks.of_files(quick, on_progress),
            *checks.of_models(),
        ]


def repair(
    quick: bool = False, source: Path | None = None, on_progress: OnProgress = ignore_progress
) -> CheckResult:
    """Never deletes an image. What counts as repaired is what a second check no longer finds."""
    found = check(quick, on_progress)
    if source and (lost := {finding.lost_file for finding in found} - {""}):
        checks.recover(source, lost)
    # Files come before models, so a model is rebuilt with the images that have been brought back.
    failures = {finding.text: reason for finding in found if (reason := _attempt(finding))}
    remaining = [
        Finding(each.text, failures.get(each.text, "The repair did not help.")) if each.repair else each
        for each in (check(quick, on_progress) if found else [])
    ]
    if not remaining:
        deletion.sweep()
        deletion.delete_released()
    texts = {finding.text for finding in remaining}
    return CheckResult(remaining, [finding for finding in found if finding.text not in texts])


def _attempt(finding: Finding) -> str:
    """Why its repair failed, if it did."""
    try:
        if finding.repair:
            finding.repair()
    except UserError as error:
        return f"The repair failed. {error}"
    return ""
