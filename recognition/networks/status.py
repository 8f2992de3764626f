"""What the pages say about the networks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from recognition import networks
from recognition.networks import fetching
from recognition.vision import WEIGHTS, Weights, folder


@dataclass(frozen=True)
class Status:
    """`lacking` are the files of the networks not in use. Progress counts all, so it never falls back."""

    state: Literal["ready", "downloading", "failed", "off"]
    lacking: list[Weights]
    titles: str
    reason: str
    required: bool
    megabytes: int
    megabytes_received: int
    folder: Path


def current() -> Status:
    lacking = WEIGHTS.keys() - networks.usable()
    wanted = networks.wanted()
    reason = fetching.failure() if wanted and lacking else ""
    return Status(
        state="off" if not wanted else "ready" if not lacking else "failed" if reason else "downloading",
        lacking=fetching.files(lacking),
        titles=networks.titles(lacking),
        reason=reason,
        required=networks.required(),
        megabytes=round(fetching.size(WEIGHTS) / 1e6),
        megabytes_received=round(fetching.received(wanted) / 1e6),
        folder=folder(),
    )
