"""What pages and their scripts post, outside Django's forms."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, QueryDict
from pydantic import BaseModel, Field

from recognition.curation import naming
from recognition.errors import UserError
from recognition.importing import Announced, ImportOptions, Piece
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


class Announcement(BaseModel):
    files: list[Announced]
    options: ImportOptions = ImportOptions()
    shown: ShownClasses = {}

    def current_options(self, collection: Collection) -> ImportOptions:
        if self.options.label not in self.shown:
            return self.options
        [label] = naming.current_names(collection, [self.options.label], self.shown)
        return self.options.model_copy(update={"label": label})


def pieces_of(request: HttpRequest) -> Iterator[Piece]:
    """Each piece is a file whose field is named "index:offset"."""
    for field, files in request.FILES.lists():
        index, _, offset = field.partition(":")
        if not (index.isdecimal() and offset.isdecimal()):
            raise BadRequest("A piece must be named index:offset.")
        yield Piece(int(index), int(offset), files[0])
