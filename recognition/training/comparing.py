"""Two versions side by side, and which of them is better."""

from dataclasses import dataclass
from typing import NamedTuple

from recognition.models import ModelVersion
from recognition.reports import headlines
from recognition.training import drift, settings


class Difference(NamedTuple):
    title: str
    old: str
    new: str


@dataclass(frozen=True)
class VersionComparison:
    old: ModelVersion
    new: ModelVersion
    accuracy: headlines.Comparison | None
    """None until both have been measured on some of the same images."""
    settings: list[Difference]
    added: int
    removed: int
    relabelled: int

    @property
    def verdict(self) -> str:
        if self.accuracy is None:
            return "There is no telling yet which is better."
        return {
            "better": f"{self.new} is better.",
            "worse": f"{self.old} is better.",
            "unclear": "Neither is clearly better.",
        }[self.accuracy.verdict]


def compare(first: ModelVersion, second: ModelVersion) -> VersionComparison:
    old, new = sorted([first, second], key=lambda version: version.number)
    before, after = drift.labels_learned(old), drift.labels_learned(new)
    return VersionComparison(
        old=old,
        new=new,
        accuracy=headlines.compare(old, new),
        settings=[
            Difference(each.title, each.text_in(old.settings), each.text_in(new.settings))
            for each in settings.every_setting()
            if each.value_in(old.settings) != each.value_in(new.settings)
        ],
        added=len(after.keys() - before.keys()),
        removed=len(before.keys() - after.keys()),
        relabelled=sum(before[pk] != after[pk] for pk in before.keys() & after.keys()),
    )
