"""What the integrity check reports."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """`remedy` says what `repair` does or, where there is none, what a person can do."""

    text: str
    remedy: str
    repair: Callable[[], object] | None = None
    lost_file: str = ""
    """The content hash of an original that only a copy from elsewhere can bring back."""
