"""A form that was opened before a colleague saved must not put the older values back."""

from collections.abc import Mapping
from typing import Any


class Overtaken(Exception):
    """Its text is for users."""


def own_edits(sent: Mapping[str, Any], stored: Mapping[str, str]) -> dict[str, str]:
    """The fields of `stored` that the user changed. The page sends what it showed of each as `seen_FIELD`."""
    edits = {}
    for field, current in stored.items():
        if field not in sent:
            continue
        typed, seen, now = map(_comparable, (sent[field], sent.get(f"seen_{field}", current), current))
        if typed != seen and now not in (seen, typed):
            raise Overtaken(
                f"Someone has changed the {field} since you opened this page, so nothing was saved. "
                "Copy what you typed, then open the page again to see theirs."
            )
        if typed != seen:
            edits[field] = sent[field]
    return edits


def _comparable(text: str) -> str:
    """Browsers send line breaks as CR LF, and drop a text area's first one."""
    return text.replace("\r\n", "\n").strip()
