"""Reads what a page sent, which may have been opened before someone else changed the data."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from django.http import Http404, QueryDict
from pydantic import Field

from recognition.curation import naming
from recognition.errors import UserError
from recognition.models import Collection

ShownClasses = dict[str, Annotated[int, Field(gt=0, lt=2**63)]]


def class_name_in(sent: QueryDict, collection: Collection) -> str:
    """The form's `name`. components/shown_class.html tells a name that was filled in from a typed one."""
    shown = {sent.get("shown_name", ""): id_of(sent.get("shown_id", ""))} if "shown_id" in sent else {}
    return naming.current_names(collection, [sent.get("name", "")], shown)[0]


def id_of(text: str) -> int:
    """A row's id as a form or an address gives it. Anything else names no row."""
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise Http404
    return int(text)


def own_edits(sent: Mapping[str, Any], stored: Mapping[str, str]) -> dict[str, str]:
    """The fields of `stored` that the user changed. The page sends what it showed of each as `seen_FIELD`."""
    edits = {}
    for field, current in stored.items():
        if field not in sent:
            continue
        typed, seen, now = map(_comparable, (sent[field], sent.get(f"seen_{field}", current), current))
        if typed != seen and now not in (seen, typed):
            raise UserError(
                f"Someone has changed the {field} since you opened this page, so nothing was saved. "
                "Copy what you typed, then open the page again to see theirs."
            )
        if typed != seen:
            edits[field] = sent[field]
    return edits


def _comparable(text: str) -> str:
    """Browsers send line breaks as CR LF, and drop a text area's first one."""
    return text.replace("\r\n", "\n").strip()
